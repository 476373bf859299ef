package dev.lakeplan.distribution.assembly.internal;

import dev.lakeplan.batch.InvalidOptionsException;
import dev.lakeplan.distribution.assembly.TableFormats;
import dev.lakeplan.distribution.config.Settings;
import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.format.FormatTable;
import dev.lakeplan.format.TableAddress;
import dev.lakeplan.format.TableFormat;
import dev.lakeplan.format.iceberg.IcebergFormat;
import dev.lakeplan.format.iceberg.internal.IndexedTable;
import dev.lakeplan.format.iceberg.internal.ShardedTable;
import dev.lakeplan.iceberg.CatalogKind;
import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.iceberg.internal.catalog.Namespaces;
import dev.lakeplan.ingest.IngestRequest;
import jakarta.inject.Inject;
import jakarta.inject.Provider;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.jspecify.annotations.Nullable;

/**
 * The one way from a name or a location to a table, and the only class that asks for its format. A
 * name is an Iceberg table of the catalog. A location is offered to the plugins' formats first.
 */
@Singleton
public final class TableResolver {
  private record Found(TableReference reference, Optional<String> uuid) {}

  private final TableFormats plugins;
  private final IcebergFormat iceberg;
  private final Provider<Warehouse> warehouse;
  private final FileIO storage;
  private final Settings settings;
  private @Nullable Found last;

  /** Opens the warehouse only for a name, since opening one may create it. */
  @Inject
  TableResolver(
      TableFormats plugins,
      IcebergFormat iceberg,
      Provider<Warehouse> warehouse,
      FileIO storage,
      Settings settings) {
    this.plugins = plugins;
    this.iceberg = iceberg;
    this.warehouse = warehouse;
    this.storage = storage;
    this.settings = settings;
  }

  /**
   * Opens a table, which is closed with the assembly.
   *
   * @param checksWriters whether to refuse a table where another writer could overwrite our commit
   */
  public FormatTable open(TableReference reference, boolean checksWriters) {
    FormatTable table = find(reference, checksWriters);
    last = new Found(reference, table.uuid());
    return table;
  }

  private FormatTable find(TableReference reference, boolean checksWriters) {
    if (reference.location().isEmpty()) {
      return iceberg.open(warehouse.get(), reference.text());
    }
    Location location = reference.location().get();
    Optional<FormatTable> ofPlugin = plugins.at(location);
    if (ofPlugin.isPresent()) {
      return ofPlugin.get();
    }
    if (!iceberg.holds(storage, location)) {
      throw new NoSuchTableException(
          "No table at %s: it has neither Iceberg's metadata/v<N>.metadata.json nor Paimon's schema/schema-<N>",
          location);
    }
    return iceberg.open(
        new TableAddress(storage, location, settings.singleWriter() || !checksWriters, Map.of()));
  }

  boolean holdsTable(Location location) {
    return plugins.formatAt(location).isPresent() || iceberg.holds(storage, location);
  }

  /** A load of files into a table that exists. */
  public IngestRequest load(TableReference reference, List<Location> inputs, boolean dryRun) {
    if (open(reference, !dryRun) instanceof ShardedTable table) {
      return table.load(inputs);
    }
    throw onlyIceberg("ingest loads", reference);
  }

  /** Opens a table for its value index, as {@link #open} does. */
  public IndexedTable indexed(TableReference reference, boolean checksWriters) {
    if (open(reference, checksWriters) instanceof IndexedTable table) {
      return table;
    }
    throw onlyIceberg("The value index serves", reference);
  }

  private InvalidOptionsException onlyIceberg(String feature, TableReference reference) {
    return new InvalidOptionsException(
        "%s only Iceberg tables, and %s is a %s table"
            .formatted(
                feature,
                reference.text(),
                reference
                    .location()
                    .flatMap(plugins::formatAt)
                    .map(TableFormat::name)
                    .orElseThrow()));
  }

  /** Gets ready for a load into a table of the catalog, which the load creates if it is missing. */
  public void prepareLoad(TableIdentifier table, boolean dryRun) {
    Catalog catalog = warehouse.get().tables();
    CatalogKind kind = settings.warehouse().catalogKind();
    if (catalog.tableExists(table)) {
      open(new TableReference(table.toString(), Optional.empty()), false);
    } else if (!dryRun && (kind == CatalogKind.REST || kind == CatalogKind.CUSTOM)) {
      // These may ask the namespace where a new table goes, before the load would create it.
      Namespaces.ensure(catalog, table.namespace());
    }
  }

  /**
   * The table that was opened last, if it has surely been dropped, renamed or replaced since. A
   * drop shows first as whichever file or pointer is next looked for, so the table is looked up
   * again.
   */
  public Optional<String> droppedTable() {
    if (last == null) {
      return Optional.empty();
    }
    boolean gone;
    try {
      gone = !find(last.reference(), false).uuid().equals(last.uuid());
    } catch (RuntimeException e) {
      gone = e instanceof NoSuchTableException;
    }
    return gone ? Optional.of(last.reference().text()) : Optional.empty();
  }
}
