package dev.lakeplan.distribution.rest;

import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.StorageException;
import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.iceberg.internal.metadata.MetadataReader;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.view.ViewMetadata;
import org.apache.iceberg.view.ViewMetadataParser;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a table or view that would lie outside the allowed locations. The warehouse would refuse
 * each access there anyway; this says so before a client has written anything.
 */
public final class LocationRules {
  private static final Pattern ABSOLUTE = Pattern.compile("/|[a-zA-Z][a-zA-Z0-9+.-]+:/");

  /** The properties that say where files go. */
  public static final List<String> PATH_PROPERTIES =
      List.of(
          TableProperties.WRITE_DATA_LOCATION,
          TableProperties.WRITE_METADATA_LOCATION,
          "write.object-storage.path",
          "write.folder-storage.path");

  private final Warehouse warehouse;
  private final Location root;

  LocationRules(Warehouse warehouse, Location root) {
    this.warehouse = warehouse;
    this.root = root;
  }

  void check(TableMetadata table) {
    check(table.location(), table.properties());
  }

  void check(ViewMetadata view) {
    check(view.location(), view.properties());
  }

  /** Where the catalog puts a table or view that asks for no location. */
  String defaultLocation(TableIdentifier identifier) {
    return root.resolve(String.join("/", identifier.namespace().levels()))
        .resolve(identifier.name())
        .toString();
  }

  /** Checks a metadata file that is to be registered, and the table that it describes. */
  void checkTableFile(String location) {
    TableMetadata table = read(location, MetadataReader::read);
    check(table);
  }

  /** Checks a metadata file that is to be registered, and the view that it describes. */
  void checkViewFile(String location) {
    ViewMetadata view = read(location, ViewMetadataParser::read);
    check(view);
  }

  private <T> T read(String location, Function<InputFile, T> parser) {
    check("metadata-location", location);
    try {
      return parser.apply(warehouse.io().newInputFile(location));
    } catch (IllegalArgumentException | IllegalStateException | UncheckedIOException e) {
      if (e.getCause() instanceof StorageException) {
        throw e;
      }
      Throwable reason = Objects.requireNonNullElse(e.getCause(), e);
      throw new BadRequestException(
          e, "Cannot register %s, which is not valid metadata: %s", location, reason.getMessage());
    }
  }

  private void check(@Nullable String location, Map<String, String> properties) {
    check("location", Objects.requireNonNullElse(location, ""));
    for (String property : PATH_PROPERTIES) {
      String path = properties.get(property);
      if (path != null) {
        check(property, path);
      }
    }
  }

  private void check(String field, String location) {
    // Each client would resolve a relative path against its own working directory.
    if (!ABSOLUTE.matcher(location).lookingAt()) {
      throw new BadRequestException("%s must be an absolute path or a URL: '%s'", field, location);
    }
    try {
      warehouse.checkAllowed(location);
    } catch (ForbiddenException e) {
      throw new ForbiddenException(e, "Refused %s. %s", field, e.getMessage());
    }
  }
}
