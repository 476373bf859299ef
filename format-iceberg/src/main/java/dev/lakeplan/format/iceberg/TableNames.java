package dev.lakeplan.format.iceberg;

import static java.util.Objects.requireNonNull;

import dev.lakeplan.iceberg.CatalogFeature;
import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.planner.internal.NearestName;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;

/** Finds tables by their dotted names. */
final class TableNames {
  private TableNames() {}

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
    tablesBelow(warehouse, Namespace.empty(), "")
        .forEach(table -> tables.put(table.toString(), table));
    TableIdentifier exact = tables.get(name);
    if (exact != null) {
      return exact;
    }
    String hint =
        tables.keySet().stream()
            .filter(known -> known.endsWith("." + name))
            .findFirst()
            .or(() -> NearestName.to(name, tables.keySet()))
            .map(". Did you mean %s?"::formatted)
            .orElse(tables.isEmpty() ? ". The warehouse has no tables" : "");
    throw new NoSuchTableException("Table does not exist: %s%s", name, hint);
  }

  /** The tables whose names match a pattern that has a {@code *}. */
  static List<TableIdentifier> matching(Warehouse warehouse, String pattern) {
    String start = pattern.substring(0, pattern.indexOf('*'));
    Pattern names =
        Pattern.compile(
            Stream.of(pattern.split("\\*+", -1))
                .map(Pattern::quote)
                .collect(Collectors.joining(".*")));
    Stream<TableIdentifier> found =
        warehouse.supports(CatalogFeature.NAMESPACES) || !start.contains(".")
            ? tablesBelow(warehouse, Namespace.empty(), start)
            : warehouse
                .tables()
                .listTables(TableIdentifier.parse(start + "*").namespace())
                .stream();
    return found.filter(table -> names.matcher(table.toString()).matches()).distinct().toList();
  }

  /** Lists only the namespaces that can hold a name with the given start. */
  private static Stream<TableIdentifier> tablesBelow(
      Warehouse warehouse, Namespace parent, String start) {
    return visible(() -> warehouse.namespaces().listNamespaces(parent))
        // A catalog without nested namespaces may ignore the parent.
        .filter(child -> child.length() > parent.length())
        .filter(child -> (child + ".").startsWith(start) || start.startsWith(child + "."))
        .flatMap(
            child ->
                Stream.concat(
                    visible(() -> warehouse.tables().listTables(child)),
                    tablesBelow(warehouse, child, start)));
  }

  private static <T> Stream<T> visible(Supplier<List<T>> listing) {
    try {
      return listing.get().stream();
    } catch (ForbiddenException | NoSuchNamespaceException e) {
      return Stream.empty();
    }
  }
}
