package dev.lakeplan.iceberg;

import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.local.LocalFileIOProvider;
import java.io.Closeable;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.catalog.ViewCatalog;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchTableException;

/**
 * A catalog of Iceberg tables, whose files are reached through a {@link FileIO} and only inside the
 * allowed locations. Several processes may have one warehouse open.
 */
public final class Warehouse implements Closeable {
  private final AllowedLocations allowed;
  private final PointerCatalog catalog;

  /**
   * Opens the warehouse, and creates its catalog if there is none.
   *
   * @param storage how files are reached; the caller closes it
   */
  public Warehouse(WarehouseConfig config, FileIO storage) {
    this.allowed = new AllowedLocations(config);
    this.catalog =
        PointerCatalog.open(
            CatalogDatabase.connect(config), new IcebergFileIO(storage, allowed::check));
  }

  /** Opens a local warehouse folder. */
  public static Warehouse open(Path folder) {
    return new Warehouse(
        WarehouseConfig.at(folder.toString()), new LocalFileIOProvider().create(Map.of()));
  }

  /** The catalog, for its tables. */
  public Catalog tables() {
    return catalog;
  }

  /** The catalog, for its namespaces. */
  public SupportsNamespaces namespaces() {
    return catalog;
  }

  /** The catalog, for its views. */
  public ViewCatalog views() {
    return catalog;
  }

  /**
   * The table as of its last finished commit, read-only. Every call asks the catalog for the
   * table's pointer; the metadata is parsed only when that has moved.
   *
   * @throws NoSuchTableException if there is no such table
   */
  public Table current(TableIdentifier table) {
    return catalog.current(table);
  }

  /** File access for Iceberg's classes, confined to the allowed locations. */
  public org.apache.iceberg.io.FileIO io() {
    return catalog.io();
  }

  /**
   * Checks that a table or its files may lie at a location.
   *
   * @throws ForbiddenException if it is outside the warehouse and the other allowed locations
   */
  public void checkAllowed(String location) {
    allowed.check(Location.of(location));
  }

  @Override
  public void close() {
    catalog.close();
  }
}
