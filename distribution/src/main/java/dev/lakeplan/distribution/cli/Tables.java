package dev.lakeplan.distribution.cli;

import static java.util.Objects.requireNonNull;

import dev.lakeplan.iceberg.CatalogFeature;
import dev.lakeplan.iceberg.CatalogKind;
import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.iceberg.WarehouseConfig;
import dev.lakeplan.planner.internal.Spelling;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotFoundException;

/** Finds the table that a command names. */
final class Tables {
  private Tables() {}

  /** Opening a warehouse creates its catalog, which a command that only reads must not do. */
  static void checkWarehouseExists(WarehouseConfig config) {
    if (isMissing(config)) {
      throw new NotFoundException(
          "%s is not a Lakeplan warehouse. Name one with --warehouse, or make one with"
              + " 'lakeplan serve --demo'",
          config.location().path());
    }
  }

  static boolean isMissing(WarehouseConfig config) {
    return config.catalogKind() == CatalogKind.EMBEDDED
        && !Files.isDirectory(Path.of(config.stateDirectory().path()));
  }

  /** The table with this dotted name. */
  static TableIdentifier identify(Warehouse warehouse, String name) {
    int dot = name.lastIndexOf('.');
    if (dot > 0 && dot < name.length() - 1) {
      try {
        requireNonNull(warehouse.current(TableIdentifier.parse(name)));
        return TableIdentifier.parse(name);
      } catch (NoSuchTableException e) {
        return search(warehouse, name);
      }
    }
    return search(warehouse, name);
  }

  /** A table's own name may hold dots, so the last dot need not end the namespace. */
  private static TableIdentifier search(Warehouse warehouse, String name) {
    if (!warehouse.supports(CatalogFeature.NAMESPACES)) {
      throw new NoSuchTableException("Table does not exist: %s", name);
    }
    Map<String, TableIdentifier> tables = new TreeMap<>();
    tablesBelow(warehouse, Namespace.empty()).forEach(table -> tables.put(table.toString(), table));
    TableIdentifier exact = tables.get(name);
    if (exact != null) {
      return exact;
    }
    String hint =
        tables.keySet().stream()
            .filter(known -> known.endsWith("." + name))
            .findFirst()
            .or(() -> Spelling.nearest(name, tables.keySet()))
            .map(". Did you mean %s?"::formatted)
            .orElse(tables.isEmpty() ? ". The warehouse has no tables" : "");
    throw new NoSuchTableException("Table does not exist: %s%s", name, hint);
  }

  private static Stream<TableIdentifier> tablesBelow(Warehouse warehouse, Namespace parent) {
    return visible(() -> warehouse.namespaces().listNamespaces(parent))
        // A catalog without nested namespaces may ignore the parent.
        .filter(child -> child.length() > parent.length())
        .flatMap(
            child ->
                Stream.concat(
                    visible(() -> warehouse.tables().listTables(child)),
                    tablesBelow(warehouse, child)));
  }

  private static <T> Stream<T> visible(Supplier<List<T>> listing) {
    try {
      return listing.get().stream();
    } catch (ForbiddenException | NoSuchNamespaceException e) {
      return Stream.empty();
    }
  }

  /** Creates a namespace unless it exists. */
  static void ensureNamespace(Warehouse warehouse, Namespace namespace) {
    try {
      if (!warehouse.namespaces().namespaceExists(namespace)) {
        warehouse.namespaces().createNamespace(namespace);
      }
    } catch (AlreadyExistsException e) {
      // Another process was first.
    }
  }
}
