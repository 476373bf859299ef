package dev.lakeplan.format.iceberg;

import dev.lakeplan.batch.BatchRunner;
import dev.lakeplan.batch.Progress;
import dev.lakeplan.cleanup.CleanableTable;
import dev.lakeplan.cleanup.iceberg.IcebergCleanup;
import dev.lakeplan.cleanup.iceberg.Surroundings;
import dev.lakeplan.compaction.iceberg.IcebergCompaction;
import dev.lakeplan.compaction.spi.CompactableTable;
import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.format.FormatTable;
import dev.lakeplan.format.SplitPlan;
import dev.lakeplan.format.SplitRequest;
import dev.lakeplan.format.TableState;
import dev.lakeplan.format.TaskPlan;
import dev.lakeplan.format.iceberg.internal.ConfinableTable;
import dev.lakeplan.format.iceberg.internal.IndexedTable;
import dev.lakeplan.format.iceberg.internal.QueriedTable;
import dev.lakeplan.format.iceberg.internal.ShardedTable;
import dev.lakeplan.format.iceberg.internal.SnapshotNames;
import dev.lakeplan.iceberg.IcebergFileIO;
import dev.lakeplan.iceberg.internal.DerivedFiles;
import dev.lakeplan.iceberg.internal.catalog.CheckedOperations;
import dev.lakeplan.iceberg.internal.io.ConfinedStorage;
import dev.lakeplan.ingest.IngestRequest;
import dev.lakeplan.lookahead.iceberg.IcebergLogs;
import dev.lakeplan.lookahead.spi.FollowedTable;
import dev.lakeplan.manifestsort.iceberg.IcebergManifests;
import dev.lakeplan.manifestsort.spi.ManifestTable;
import dev.lakeplan.planner.Filter;
import dev.lakeplan.planner.ScanPlanner;
import dev.lakeplan.planner.ScanRequest;
import dev.lakeplan.planner.UnsupportedScanException;
import dev.lakeplan.shards.iceberg.ShardedFiles;
import dev.lakeplan.valueindex.IndexReport;
import dev.lakeplan.valueindex.IndexRequest;
import dev.lakeplan.valueindex.ValueIndexer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.util.ContentFileUtil;

/**
 * Joins the features' Iceberg adapters into one table.
 *
 * @param latest gives the table as of its last commit, read-only and cheaply
 * @param writable gives a handle that can commit
 * @param compactable gives the handle for a compaction
 * @param storage lists and deletes the table's files
 */
record IcebergFormatTable(
    Supplier<Table> latest,
    Supplier<Table> writable,
    Supplier<Table> compactable,
    FileIO storage,
    Surroundings surroundings,
    ScanPlanner planner,
    ShardedFiles shards)
    implements FormatTable, ShardedTable, IndexedTable, ConfinableTable, QueriedTable {
  IcebergFormatTable(
      Supplier<Table> latest,
      Supplier<Table> writable,
      FileIO storage,
      Surroundings surroundings,
      ScanPlanner planner,
      ShardedFiles shards) {
    this(latest, writable, writable, storage, surroundings, planner, shards);
  }

  @Override
  public String name() {
    return latest.get().name();
  }

  @Override
  public Optional<String> uuid() {
    return Optional.ofNullable(((HasTableOperations) latest.get()).operations().current().uuid());
  }

  @Override
  public CompactableTable dataFiles() {
    return new IcebergCompaction(planner, shards).of(compactable.get());
  }

  @Override
  public FormatTable confined() {
    return new IcebergFormatTable(
        latest, writable, this::loadConfined, storage, surroundings, planner, shards);
  }

  private Table loadConfined() {
    Table table = writable.get();
    List<Location> folders =
        Surroundings.Neighbour.of(table.name(), () -> table).folders().stream()
            .map(Location::of)
            .toList();
    IcebergFileIO io =
        new IcebergFileIO(new ConfinedStorage(storage, Location.of(table.location()), folders));
    return new BaseTable(
        new CheckedOperations(((HasTableOperations) table).operations(), io, (base, next) -> {}),
        table.name());
  }

  @Override
  public ManifestTable manifests() {
    return IcebergManifests.of(writable.get());
  }

  @Override
  public CleanableTable cleanup() {
    return IcebergCleanup.of(writable, storage, surroundings);
  }

  @Override
  public CleanableTable.Hold hold() {
    return cleanup().hold();
  }

  @Override
  public TableState state() {
    TableMetadata table = ((HasTableOperations) latest.get()).operations().current();
    Snapshot current = table.currentSnapshot();
    List<HistoryEntry> log = table.snapshotLog();
    // With the time, a commit that was rolled back before the next poll still counts as a change.
    long since = log.isEmpty() ? 0 : log.get(log.size() - 1).timestampMillis();
    return new TableState(
        table.uuid() + " " + (current == null ? "empty" : current.snapshotId()) + " " + since,
        table.properties(),
        storage,
        Location.of(DerivedFiles.folderOf(table)));
  }

  @Override
  public FollowedTable<FileScanTask> follow(String branch, Filter filter) {
    return new IcebergLogs(planner).of(latest, branch, filter);
  }

  @Override
  public IngestRequest load(List<Location> inputs) {
    return IngestRequest.into(writable.get(), inputs);
  }

  @Override
  public List<ShardedFiles.CoreSetState> coreSets() {
    return shards.coreSets(latest.get(), planner);
  }

  @Override
  public IndexReport index(IndexRequest request, BatchRunner runner, Progress progress) {
    return ValueIndexer.run(writable.get(), request, runner, progress);
  }

  @Override
  public List<String> indexCommit(
      long snapshotId, IndexRequest request, BatchRunner runner, Progress progress) {
    return ValueIndexer.runAfterCommit(writable.get(), snapshotId, request, runner, progress);
  }

  @Override
  public List<IndexReport.Column> indexedColumns() {
    return ValueIndexer.inspect(latest.get());
  }

  @Override
  public Table current() {
    return latest.get();
  }

  @Override
  public TaskPlan scan(SplitRequest asked) {
    Table table = latest.get();
    ScanRequest.Builder scan =
        ScanRequest.builder().caseSensitive(asked.caseSensitive()).filter(asked.filter());
    asked
        .snapshot()
        .ifPresent(
            name ->
                scan.snapshot(SnapshotNames.find(table, name).snapshotId())
                    .useSnapshotSchema(SnapshotNames.isReadByItsOwnSchema(table, name)));
    ScanRequest request = scan.build();
    return new TaskPlan(
        table.location(),
        planner.plan(table, request),
        task -> planner.fetch(table, task, request.client()),
        asked.explain() ? Optional.of(planner.explain(table, request)) : Optional.empty());
  }

  @Override
  public SplitPlan plan(SplitRequest request) {
    TaskPlan plan = scan(request);
    List<SplitPlan.Split> splits = new ArrayList<>();
    for (FileScanTask task : plan.scan().tasks()) {
      DataFile file = task.file();
      Optional<SplitPlan.DeletionVector> vector =
          task.deletes().stream().map(IcebergFormatTable::vector).toList().stream().findFirst();
      SplitPlan.DataFile only =
          new SplitPlan.DataFile(
              file.location(), file.recordCount(), file.fileSizeInBytes(), 0, vector);
      splits.add(
          new SplitPlan.Split(
              task.spec().partitionToPath(file.partition()), 0, false, List.of(only)));
    }
    return new SplitPlan(plan.scan().snapshotId(), splits, plan.explain());
  }

  private static SplitPlan.DeletionVector vector(DeleteFile file) {
    if (!ContentFileUtil.isDV(file)) {
      throw new UnsupportedScanException(
          "A split cannot hold the delete file " + file.location() + ". Use scan()");
    }
    return new SplitPlan.DeletionVector(
        file.location(),
        file.contentOffset(),
        file.contentSizeInBytes(),
        OptionalLong.of(file.recordCount()));
  }

  @Override
  public void close() {}
}
