package dev.lakeplan.distribution.assembly.internal;

import com.google.inject.Inject;
import com.google.inject.Provider;
import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.format.FormatTable;
import dev.lakeplan.format.iceberg.IcebergFormat;
import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.iceberg.internal.io.IoFailures;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;

/** Finds the tables that a pattern or a folder stands for. */
public record TableFinder(
    TableResolver resolver, IcebergFormat iceberg, Provider<Warehouse> warehouse, FileIO storage) {
  /** Enough for a warehouse's folder of databases, and for one more level of namespaces. */
  private static final int MAX_DEPTH = 3;

  /** A table that has not been opened yet. */
  public record Found(String name, Supplier<FormatTable> opener) {}

  @Inject
  public TableFinder {}

  /** The folder that a pattern names. Any other pattern is one of names in the catalog. */
  public static Optional<Location> folderOf(String pattern) {
    boolean isFolder = pattern.contains("/") || (!pattern.isEmpty() && !pattern.contains("."));
    return isFolder && Files.isDirectory(Path.of(pattern))
        ? Optional.of(TableReference.normalized(Location.of(pattern)))
        : TableReference.parse(pattern).location();
  }

  /**
   * Lists the tables by their names.
   *
   * @param commits whether to refuse a commit that another writer could overwrite
   */
  public List<Found> find(String pattern, boolean commits) {
    Optional<Location> folder = folderOf(pattern);
    Stream<Found> found =
        folder.isPresent()
            ? tablesIn(folder.get(), MAX_DEPTH).map(location -> at(location, commits))
            : iceberg.list(warehouse.get(), pattern).stream().map(this::named);
    return found.sorted(Comparator.comparing(Found::name)).toList();
  }

  /**
   * Lists the tables of several patterns, each once.
   *
   * @param unmatched hears why a pattern has no table
   */
  public List<Found> findAll(List<String> patterns, boolean commits, Consumer<String> unmatched) {
    Map<String, Found> all = new LinkedHashMap<>();
    for (String pattern : patterns) {
      try {
        List<Found> found = find(pattern, commits);
        found.forEach(table -> all.putIfAbsent(table.name(), table));
        if (found.isEmpty()) {
          unmatched.accept("No table matches " + pattern);
        }
      } catch (NoSuchTableException e) {
        unmatched.accept(String.valueOf(e.getMessage()));
      }
    }
    return List.copyOf(all.values());
  }

  public Found named(TableIdentifier table) {
    return new Found(table.toString(), () -> iceberg.open(warehouse.get(), table));
  }

  private Found at(Location location, boolean commits) {
    String name = location.isLocal() ? location.path() : location.toString();
    return new Found(
        name, () -> resolver.open(new TableReference(name, Optional.of(location)), commits));
  }

  private Stream<Location> tablesIn(Location folder, int depth) {
    if (resolver.holdsTable(folder)) {
      return Stream.of(folder);
    }
    return depth == 0
        ? Stream.empty()
        : IoFailures.onStorage(() -> storage.listAll(folder)).directories().stream()
            .filter(child -> !child.name().startsWith("."))
            .flatMap(child -> tablesIn(child, depth - 1));
  }
}
