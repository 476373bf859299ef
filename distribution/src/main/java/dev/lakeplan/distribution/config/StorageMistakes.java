package dev.lakeplan.distribution.config;

import dev.lakeplan.fileio.FileIOProvider;
import dev.lakeplan.iceberg.WarehouseConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.CatalogProperties;

/** What is wrong between the configured locations and the storage backends that are loaded. */
final class StorageMistakes {
  private StorageMistakes() {}

  static List<String> in(WarehouseConfig warehouse, List<FileIOProvider> storage) {
    List<String> mistakes = new ArrayList<>();
    List<String> schemes =
        storage.stream().flatMap(backend -> backend.schemes().stream()).sorted().toList();
    Stream.concat(Stream.of(warehouse.location()), warehouse.allowedLocations().stream())
        .filter(location -> !schemes.contains(location.scheme()))
        .map(
            location ->
                "%s: no storage plugin serves the scheme '%s' (loaded: %s). Put one in the plugins folder"
                    .formatted(location, location.scheme(), String.join(", ", schemes)))
        .forEach(mistakes::add);
    if (!warehouse.location().isLocal()
        && !warehouse.catalogProperties().containsKey(CatalogProperties.URI)) {
      mistakes.add(
          warehouse.location()
              + ": the embedded catalog needs a local warehouse, so set catalog.uri, such as to jdbc:sqlite:catalog.db");
    }
    Secrets secrets = Secrets.among(warehouse.catalogProperties());
    storage.forEach(
        backend ->
            backend
                .mistakesIn(warehouse.catalogProperties())
                .forEach(mistake -> mistakes.add(secrets.hideIn(mistake))));
    return mistakes;
  }
}
