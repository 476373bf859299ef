package dev.lakeplan.format.iceberg;

import dev.lakeplan.batch.InvalidOptionsException;
import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.format.FormatTable;
import dev.lakeplan.format.TableAddress;
import dev.lakeplan.format.TableFormat;
import dev.lakeplan.iceberg.HadoopLayout;
import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.iceberg.internal.io.ConfinedStorage;
import dev.lakeplan.planner.ScanPlanner;
import dev.lakeplan.shards.iceberg.ShardedFiles;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;

/**
 * Apache Iceberg tables, in a catalog or at a location. It is thread-safe.
 *
 * <pre>{@code
 * IcebergFormat iceberg = new IcebergFormat(planner, new ShardedFiles(new ShardSchemes()));
 * try (FormatTable table = iceberg.open(warehouse, "demo.orders")) { ... }
 * }</pre>
 */
public final class IcebergFormat implements TableFormat {
  private final ScanPlanner planner;
  private final ShardedFiles shards;
  private final CatalogNeighbours neighbours = new CatalogNeighbours();

  /**
   * Makes the format.
   *
   * @param planner plans the scans of every table, from one index. The caller closes it.
   * @param shards knows the shards that a load has written, which compaction keeps apart
   */
  public IcebergFormat(ScanPlanner planner, ShardedFiles shards) {
    this.planner = planner;
    this.shards = shards;
  }

  @Override
  public String name() {
    return "iceberg";
  }

  @Override
  public boolean holds(FileIO storage, Location location) {
    return new HadoopLayout(location, storage).holdsMetadata();
  }

  /**
   * Opens a table in the Hadoop layout. On an object store, its data files and manifests are
   * refused with an {@link InvalidOptionsException} unless the address names a single writer.
   */
  @Override
  public FormatTable open(TableAddress address) {
    HadoopLayout layout = new HadoopLayout(address.location(), address.storage());
    return new IcebergFormatTable(
        layout::current,
        () -> loadToCommit(layout, address),
        address.storage(),
        TableSurroundings.withoutCatalog(address.storage()),
        planner,
        shards);
  }

  /**
   * Opens a table of a catalog.
   *
   * @param warehouse the catalog, which the caller closes after the table
   * @param name the table's namespace and name, joined by dots
   * @return the table, which the caller closes
   * @throws NoSuchTableException if there is no such table. The message suggests a similar name.
   */
  public FormatTable open(Warehouse warehouse, String name) {
    return open(warehouse, TableNames.identify(warehouse, name));
  }

  /**
   * Opens a table of a catalog, and asks the catalog nothing yet.
   *
   * @param warehouse the catalog, which the caller closes after the table
   * @param table the table's identifier
   * @return the table, which the caller closes
   */
  public FormatTable open(Warehouse warehouse, TableIdentifier table) {
    FileIO storage = new ConfinedStorage(warehouse.storage(), warehouse.config());
    return new IcebergFormatTable(
        () -> warehouse.current(table),
        () -> warehouse.tables().loadTable(table),
        storage,
        new TableSurroundings(
            storage, Optional.of(warehouse), () -> neighbours.of(warehouse, table)),
        planner,
        shards);
  }

  /**
   * Opens a table that the caller has loaded, to inspect it. Nothing is known of its catalog, so do
   * not use the result to delete files.
   *
   * @param table any handle
   * @param storage reaches the table's folder. The caller closes it.
   * @return the table, as of the handle's version
   */
  public FormatTable inspect(Table table, FileIO storage) {
    return new IcebergFormatTable(
        () -> table,
        () -> table,
        storage,
        TableSurroundings.withoutCatalog(storage),
        planner,
        shards);
  }

  /**
   * Lists the tables of a catalog whose dotted names match a pattern.
   *
   * @param warehouse the catalog
   * @param pattern a name in which {@code *} stands for any characters, dots included
   * @return the tables, without those of the namespaces that the catalog hides
   */
  public List<TableIdentifier> list(Warehouse warehouse, String pattern) {
    return pattern.contains("*")
        ? TableNames.matching(warehouse, pattern)
        : List.of(TableNames.identify(warehouse, pattern));
  }

  private static Table loadToCommit(HadoopLayout layout, TableAddress address) {
    Table table = layout.load();
    if (address.isOnObjectStore() && !address.singleWriter()) {
      throw new InvalidOptionsException(
          address.location()
              + " is on an object store, where Iceberg's own writer could overwrite our commit. Give --single-writer if none is running");
    }
    return table;
  }
}
