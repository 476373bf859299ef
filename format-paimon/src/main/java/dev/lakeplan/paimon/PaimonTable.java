package dev.lakeplan.paimon;

import dev.lakeplan.batch.InvalidOptionsException;
import dev.lakeplan.cleanup.CleanableTable;
import dev.lakeplan.compaction.spi.CompactableTable;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.format.FormatTable;
import dev.lakeplan.format.SplitPlan;
import dev.lakeplan.format.SplitRequest;
import dev.lakeplan.format.TableAddress;
import dev.lakeplan.format.TableState;
import dev.lakeplan.lookahead.spi.FileSummary;
import dev.lakeplan.lookahead.spi.FollowedTable;
import dev.lakeplan.manifestsort.spi.ManifestTable;
import dev.lakeplan.planner.Filter;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.paimon.fs.Path;
import org.apache.paimon.schema.FileSystemSchemaManager;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.CatalogEnvironment;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;

/** A Paimon table at a location, with the catalog that the settings name, if any. */
final class PaimonTable implements FormatTable {
  /** If one of these is saved, Paimon takes an old snapshot's schema for the table's. */
  private static final Pattern TIME_TRAVEL =
      Pattern.compile(
          "scan\\.(mode|snapshot-id|tag-name|version|watermark|timestamp.*|.*creation-time-millis)|incremental-.*|log\\.scan.*");

  private final TableAddress address;
  private final BridgedFileIO io;
  private final TableCatalog catalog;

  PaimonTable(TableAddress address) {
    IndexFactories.load();
    this.address = address;
    this.io = new BridgedFileIO(address.storage(), address.isOnObjectStore());
    this.catalog = new TableCatalog(address, io);
  }

  TableAddress address() {
    return address;
  }

  @Override
  public String name() {
    Location location = address.location();
    return location.isLocal() ? location.path() : location.toString();
  }

  @Override
  public ManifestTable manifests() {
    return () -> new PaimonManifests(this);
  }

  @Override
  public FollowedTable<FileSummary> follow(String branch, Filter filter) {
    return new PaimonLog(this, branch, filter);
  }

  /** The main branch, by its newest schema. */
  FileStoreTable latest() {
    return latestThrough(io);
  }

  /** The same, with other file access. */
  FileStoreTable latestThrough(BridgedFileIO files) {
    Path path = BridgedFileIO.pathOf(address.location());
    TableSchema schema =
        new FileSystemSchemaManager(io, path)
            .latest()
            .orElseThrow(
                () ->
                    new InvalidOptionsException(
                        "No Paimon table at " + name() + ": it has no schema/schema-<N>"));
    if (schema.version() > TableSchema.CURRENT_VERSION) {
      throw new UnsupportedOperationException(
          "%s has a schema of version %d, and the newest supported is %d"
              .formatted(name(), schema.version(), TableSchema.CURRENT_VERSION));
    }
    return FileStoreTableFactory.create(
        files, path, schema.copy(optionsOf(schema)), catalog.environment());
  }

  /** A copy of a schema's options, without those that point into the past. */
  static Map<String, String> optionsOf(TableSchema schema) {
    Map<String, String> options = new HashMap<>(schema.options());
    options.keySet().removeIf(TIME_TRAVEL.asMatchPredicate());
    return options;
  }

  /**
   * The same, if a commit cannot be overwritten by another writer's.
   *
   * @throws InvalidOptionsException if it could be
   */
  FileStoreTable forCommit() {
    CatalogEnvironment environment = catalog.environment();
    boolean guarded =
        environment.lockFactory() != null
            || (environment.catalogLoader() != null && environment.supportsVersionManagement());
    if (io.isObjectStore() && !guarded && !address.singleWriter()) {
      throw new InvalidOptionsException(
          name()
              + " is on an object store, where a Paimon writer could overwrite our commit, or lose its own. Set catalog.paimon.* to the catalog or lock that its writers use, or give --single-writer if none is running");
    }
    return latest();
  }

  @Override
  public CompactableTable dataFiles() {
    return new PaimonCompaction(this);
  }

  @Override
  public CleanableTable cleanup() {
    return new PaimonCleanup(this);
  }

  @Override
  public CleanableTable.Hold hold() {
    return cleanup().hold();
  }

  @Override
  public TableState state() {
    FileStoreTable table = latest();
    return new TableState(
        String.valueOf(table.snapshotManager().latestSnapshotId()),
        table.options(),
        address.storage(),
        ownFolder());
  }

  Location ownFolder() {
    return address.location().resolve("_lakeplan");
  }

  @Override
  public SplitPlan plan(SplitRequest request) {
    return SplitPlanner.plan(latest(), request);
  }

  @Override
  public void close() {
    catalog.close();
  }
}
