package dev.lakeplan.planner.core.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.lakeplan.planner.InvalidScanException;
import dev.lakeplan.planner.SnapshotDiff;
import dev.lakeplan.planner.SnapshotDiff.ChangedFile;
import dev.lakeplan.planner.core.internal.deletes.DeleteMatcher;
import dev.lakeplan.planner.core.internal.index.IndexedManifest;
import dev.lakeplan.planner.core.internal.index.Manifest;
import dev.lakeplan.planner.core.internal.index.ManifestGroup;
import dev.lakeplan.planner.core.internal.index.ManifestIndex;
import dev.lakeplan.planner.core.internal.index.ManifestList;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.stream.StreamSupport;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;

/** Compares a scan's snapshot with its parent. It keeps nothing between its two steps. */
public final class ChangePlanning {
  /** The manifests of one snapshot, but for those whose partitions rule out the filter. */
  private record Side(List<Manifest> data, List<Manifest> deletes) {}

  private final ManifestIndex index;
  private final Selection selection;
  private final Scan scan;
  private final int batchSize;
  private final Snapshot snapshot;
  private final @Nullable Snapshot parent;

  /** Reads nothing yet. */
  public ChangePlanning(ManifestIndex index, Selection selection, int batchSize) {
    this.index = index;
    this.selection = selection;
    this.scan = selection.scan();
    this.batchSize = batchSize;
    this.snapshot = requireNonNull(scan.snapshot());
    long parentId = Objects.requireNonNullElse(snapshot.parentId(), -1L);
    this.parent = scan.table().snapshot(parentId);
    if (parent == null && parentId != -1) {
      throw new InvalidScanException(
          "The parent of snapshot " + snapshot.snapshotId() + " has expired");
    }
  }

  /** Reads the two lists, and indexes the manifests in which they differ. */
  public void readAhead() {
    Side before = side(parent);
    Side after = side(snapshot);
    List<Manifest> differing = new ArrayList<>(ManifestDiff.of(before.data, after.data).both());
    differing.addAll(ManifestDiff.of(before.deletes, after.deletes).both());
    index.map(differing, scan, IndexedManifest::entries).forEachRemaining(unused -> {});
  }

  /** Finds the files that differ. The result holds their places, and makes tasks as it is read. */
  public SnapshotDiff compare() {
    Side before = side(parent);
    Side after = side(snapshot);
    ManifestDiff.Files data = ManifestDiff.of(before.data, after.data).files(index, scan);
    DeleteChanges deletes = new DeleteChanges(index, selection, before.deletes, after.deletes);

    List<Slice> changed = deletes.findChanged(after.data, data);
    Page anyPage = page(List.of(), List.of());
    return new SnapshotDiff(
        tasks(matching(data.added()), after.deletes),
        tasks(matching(data.removed()), before.deletes),
        pairs(tasks(changed, before.deletes), tasks(changed, after.deletes)),
        deletes.added(anyPage),
        deletes.removed(anyPage));
  }

  private Side side(@Nullable Snapshot of) {
    ManifestList list =
        of == null ? ManifestList.of(List.of()) : new ScanManifests(index, scan).of(of);
    return new Side(inPartitions(list.data()), inPartitions(list.deletes()));
  }

  private List<Manifest> inPartitions(ManifestGroup group) {
    return group.manifests().stream().filter(selection::partitionRangesMayMatch).toList();
  }

  private List<Slice> matching(List<Slice> slices) {
    return slices.stream()
        .map(slice -> selection.narrow(index.open(slice.manifest(), scan), slice.entries()))
        .toList();
  }

  private Iterable<FileScanTask> tasks(List<Slice> slices, List<Manifest> deletes) {
    List<Slice> pieces = slices.stream().flatMap(slice -> slice.cut(batchSize)).toList();
    return () ->
        pieces.stream().flatMap(piece -> page(List.of(piece), deletes).tasks().stream()).iterator();
  }

  private Page page(List<Slice> slices, List<Manifest> deletes) {
    DeleteMatcher matcher = new DeleteMatcher(index, scan.table(), scan, deletes);
    return new Page(index, scan, selection, slices, new PageDeletes(matcher, slices));
  }

  private static Iterable<ChangedFile> pairs(
      Iterable<FileScanTask> before, Iterable<FileScanTask> after) {
    return () -> {
      Iterator<FileScanTask> later = after.iterator();
      return StreamSupport.stream(before.spliterator(), false)
          .map(task -> new ChangedFile(task, later.next()))
          .iterator();
    };
  }
}
