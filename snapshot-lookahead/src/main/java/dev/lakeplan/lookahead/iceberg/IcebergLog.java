package dev.lakeplan.lookahead.iceberg;

import static java.util.Objects.requireNonNull;

import dev.lakeplan.lookahead.spi.Commit;
import dev.lakeplan.lookahead.spi.FileChanges;
import dev.lakeplan.lookahead.spi.FileSummary;
import dev.lakeplan.lookahead.spi.FollowedTable;
import dev.lakeplan.planner.Filter;
import dev.lakeplan.planner.ScanPlan;
import dev.lakeplan.planner.ScanPlanner;
import dev.lakeplan.planner.ScanRequest;
import dev.lakeplan.planner.SnapshotDiff;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.io.CloseableIterable;

/**
 * A branch as a log. One metadata file lists every snapshot, so finding out what exists is one
 * refresh, and only an append has anything to fetch: its manifest list and its new manifests.
 */
record IcebergLog(BranchHistory history, ScanPlanner planner, Filter filter)
    implements FollowedTable<FileScanTask> {
  @Override
  public Extent open() {
    Extent extent = history.open();
    // Planning no snapshots reads nothing, and shows a mistake in the filter before any commit.
    Snapshot any = history.table().currentSnapshot();
    ScanRequest.Builder nothing = ScanRequest.builder().filter(filter);
    requireNonNull(
        planner.plan(
            history.table(),
            (any == null ? nothing : nothing.appendsBetween(any.snapshotId(), any.snapshotId()))
                .build()));
    return extent;
  }

  @Override
  public Set<Long> existsBatch(Collection<Long> ids) {
    long end = history.refresh();
    return ids.stream().filter(id -> id < end).collect(Collectors.toSet());
  }

  @Override
  public Fetched<FileScanTask> fetch(long id) {
    Commit commit = commit(id);
    return new Fetched<>(
        commit, commit.effect() == Commit.Effect.APPEND ? appended(id, id + 1) : List.of());
  }

  private Commit commit(long id) {
    Snapshot snapshot = history.snapshot(id);
    String operation = Objects.requireNonNullElse(snapshot.operation(), "unknown");
    Commit.Effect effect =
        switch (operation) {
          case DataOperations.APPEND -> Commit.Effect.APPEND;
          case DataOperations.REPLACE -> Commit.Effect.NONE;
          default -> Commit.Effect.CHANGE;
        };
    return new Commit(
        id,
        snapshot.snapshotId(),
        Instant.ofEpochMilli(snapshot.timestampMillis()),
        effect,
        operation);
  }

  @Override
  public List<Commit> commits(long from, long end) {
    return LongStream.range(from, end).mapToObj(this::commit).toList();
  }

  @Override
  public Iterable<FileScanTask> appended(long from, long end) {
    // An old snapshot may name no operation. It is skipped as a change, and no scan may span it.
    List<CloseableIterable<FileScanTask>> stretches = new ArrayList<>();
    long start = from;
    for (long id = from; id <= end; id++) {
      if (id == end || history.snapshot(id).operation() == null) {
        if (start < id) {
          stretches.add(CloseableIterable.withNoopClose(scanAppends(start, id)));
        }
        start = id + 1;
      }
    }
    return CloseableIterable.concat(stretches);
  }

  private Iterable<FileScanTask> scanAppends(long from, long end) {
    Snapshot first = history.snapshot(from);
    return plan(
        first,
        ScanRequest.builder()
            .appendsBetween(BranchHistory.parentOf(first), history.snapshot(end - 1).snapshotId()));
  }

  @Override
  public Iterable<FileScanTask> state(long id) {
    return plan(
        history.snapshot(id), ScanRequest.builder().snapshot(history.snapshot(id).snapshotId()));
  }

  private Iterable<FileScanTask> plan(Snapshot oldest, ScanRequest.Builder scan) {
    GuardedReads reads = new GuardedReads(history, oldest, false);
    ScanPlan plan = reads.get(() -> planner.plan(history.table(), scan.filter(filter).build()));
    return reads.each(plan.tasks(), task -> task);
  }

  @Override
  public Supplier<FileChanges<FileScanTask>> changes(long id) {
    Snapshot snapshot = history.snapshot(id);
    GuardedReads reads = new GuardedReads(history, snapshot, true);
    Supplier<SnapshotDiff> comparison =
        reads.get(() -> planner.changes(history.table(), snapshot.snapshotId(), filter));
    return () -> {
      SnapshotDiff changes = reads.get(comparison);
      return new FileChanges<>(
          reads.each(changes.added(), task -> task),
          reads.each(changes.removed(), task -> task),
          reads.each(
              changes.changed(),
              file -> new FileChanges.ChangedFile<>(file.before(), file.after())),
          describe(changes.addedDeletes(), reads),
          describe(changes.removedDeletes(), reads));
    };
  }

  private static List<FileChanges.DeleteChange> describe(
      List<SnapshotDiff.DeleteChange> deletes, GuardedReads reads) {
    return deletes.stream()
        .map(
            each ->
                new FileChanges.DeleteChange(
                    describe(each.file()),
                    reads.list(each.dataFiles()),
                    each.replaces() == null ? null : describe(each.replaces())))
        .toList();
  }

  @Override
  public FileSummary describe(FileScanTask task) {
    DataFile file = task.file();
    return new FileSummary(
        file.location(),
        file.format().name().toLowerCase(Locale.ROOT),
        file.recordCount(),
        file.fileSizeInBytes(),
        task.spec().partitionToPath(file.partition()),
        task.deletes().stream().map(IcebergLog::describe).toList());
  }

  private static FileSummary.Deletes describe(DeleteFile deletes) {
    return new FileSummary.Deletes(
        deletes.location(),
        deletes.content().name().toLowerCase(Locale.ROOT).replace('_', '-'),
        Objects.requireNonNullElse(deletes.equalityFieldIds(), List.of()),
        deletes.contentOffset(),
        deletes.contentSizeInBytes());
  }

  @Override
  public long idAfter(String cursor) {
    return history.idAfter(cursor);
  }

  @Override
  public long idOf(long snapshotId) {
    return history.idOf(snapshotId);
  }

  @Override
  public long idAt(Instant time) {
    return history.idAt(time);
  }

  @Override
  public String cursorBefore(long id) {
    return history.cursorBefore(id);
  }

  @Override
  public void release(long id) {
    history.release(id);
  }
}
