package dev.lakeplan.iceberg;

import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.local.LocalFileIOProvider;
import dev.lakeplan.iceberg.internal.catalog.WarehouseCatalog;
import dev.lakeplan.iceberg.internal.foreign.ForeignCatalog;
import dev.lakeplan.iceberg.internal.foreign.ForeignCatalogs;
import dev.lakeplan.iceberg.internal.hadoop.FolderCatalog;
import dev.lakeplan.iceberg.internal.io.ConfinedStorage;
import dev.lakeplan.iceberg.internal.jdbc.PointerCatalog;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.catalog.ViewCatalog;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.jspecify.annotations.Nullable;

/**
 * A catalog of Iceberg tables, whose files are reached through a {@link FileIO} and only inside the
 * allowed locations.
 *
 * <pre>{@code
 * try (Warehouse warehouse = Warehouse.open(Path.of("warehouse"))) {
 *   Table orders = warehouse.current(TableIdentifier.of("shop", "orders"));
 * }
 * }</pre>
 *
 * <p>Instances are thread-safe, provided that a {@linkplain CatalogKind#CUSTOM custom} catalog is.
 * Several processes may have one warehouse open.
 */
public final class Warehouse implements Closeable {
  private final WarehouseConfig config;
  private final FileIO storage;
  private final ConfinedStorage confined;
  private final IcebergFileIO io;
  private final WarehouseCatalog catalog;

  /**
   * Opens a warehouse. The tables of an embedded or JDBC catalog are created if they are missing.
   *
   * @param config where the tables are, and which catalog keeps track of them
   * @param storage how files are reached; the caller closes it
   * @throws IllegalArgumentException if the catalog's properties are wrong, or ask for the embedded
   *     catalog in a warehouse that is not local
   * @throws IllegalStateException if a later release has written the catalog in a newer format
   */
  public Warehouse(WarehouseConfig config, FileIO storage) {
    this.config = config;
    this.storage = storage;
    this.confined = new ConfinedStorage(storage, config);
    this.io = new IcebergFileIO(confined);
    this.catalog =
        switch (config.catalogKind()) {
          case EMBEDDED, JDBC -> PointerCatalog.open(config, io);
          case HADOOP -> new FolderCatalog(config, confined, io);
          case REST -> new ForeignCatalog(ForeignCatalogs.rest(config, io), confined, io);
          case CUSTOM -> new ForeignCatalog(ForeignCatalogs.custom(config), confined, io);
        };
  }

  /**
   * Opens a local warehouse with the embedded catalog, and creates both if they are missing.
   *
   * @param folder the warehouse's root
   * @return the warehouse, which the caller closes
   * @throws UncheckedIOException if the catalog's folder cannot be created
   */
  public static Warehouse open(Path folder) {
    return new Warehouse(
        WarehouseConfig.at(folder.toString()), new LocalFileIOProvider().create(Map.of()));
  }

  /** {@return the configuration that the warehouse was opened with} */
  public WarehouseConfig config() {
    return config;
  }

  /** {@return the storage that the warehouse was opened with, which reaches every location} */
  public FileIO storage() {
    return storage;
  }

  /**
   * Tells whether the catalog has a feature.
   *
   * @param feature the feature to ask about
   * @return false if the catalog would throw the feature's {@link CatalogFeature#refusal}
   */
  public boolean supports(CatalogFeature feature) {
    return catalog.supports(feature);
  }

  /**
   * Returns the catalog's tables, as handles that can commit.
   *
   * @return a catalog that is valid until the warehouse is closed
   */
  public Catalog tables() {
    return catalog;
  }

  /**
   * Returns the catalog's namespaces.
   *
   * @return a catalog that is valid until the warehouse is closed
   */
  public SupportsNamespaces namespaces() {
    return catalog;
  }

  /**
   * Returns the catalog's views.
   *
   * @return a catalog that is valid until the warehouse is closed
   * @throws UnsupportedOperationException if the catalog lacks {@link CatalogFeature#VIEWS}
   */
  public ViewCatalog views() {
    return catalog.views();
  }

  /**
   * Returns a table as of its last finished commit. Every call asks the catalog for the table's
   * pointer; Lakeplan's own catalogs parse the metadata only when that has moved.
   *
   * @param table the table's name
   * @return a read-only table, which later commits do not change
   * @throws NoSuchTableException if there is no such table
   * @throws ForbiddenException if its metadata lies outside the allowed locations
   */
  public Table current(TableIdentifier table) {
    return catalog.current(table);
  }

  /**
   * Returns file access for Iceberg's classes.
   *
   * @return file access that refuses locations as {@link #checkAllowed} does
   */
  public org.apache.iceberg.io.FileIO io() {
    return io;
  }

  /**
   * Checks that a table or its files may lie at a location. Local links are followed first.
   *
   * @param location a local path or a URI
   * @throws ForbiddenException if it is outside the warehouse and the other allowed locations, or
   *     inside {@link WarehouseConfig#stateDirectory}
   */
  public void checkAllowed(String location) {
    confined.checked(Location.of(location));
  }

  /**
   * Throws if the catalog would refuse a commit for what it holds, such as a location that it
   * cannot keep. This changes nothing, and does not look for conflicts with other commits.
   *
   * @param table the table's name
   * @param base the metadata that the commit starts from, or null for a new table
   * @param next the metadata that would be committed
   * @throws UnsupportedOperationException if this kind of catalog cannot keep the table as
   *     described
   * @throws ForbiddenException if the catalog would write or delete outside the allowed locations
   */
  public void checkCommit(TableIdentifier table, @Nullable TableMetadata base, TableMetadata next) {
    catalog.checkCommit(table, base, next);
  }

  /**
   * Closes the catalog and its connections. The storage stays open.
   *
   * @throws UncheckedIOException if the catalog fails to close
   */
  @Override
  public void close() {
    try {
      catalog.close();
    } catch (IOException e) {
      throw new UncheckedIOException("Cannot close the catalog: " + e.getMessage(), e);
    }
  }
}
