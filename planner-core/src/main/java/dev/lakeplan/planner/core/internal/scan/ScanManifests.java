package dev.lakeplan.planner.core.internal.scan;

import dev.lakeplan.iceberg.internal.manifest.ListedManifest;
import dev.lakeplan.planner.PlanningException;
import dev.lakeplan.planner.core.internal.MetadataFiles;
import dev.lakeplan.planner.core.internal.index.Manifest;
import dev.lakeplan.planner.core.internal.index.ManifestIndex;
import dev.lakeplan.planner.core.internal.index.ManifestList;
import dev.lakeplan.planner.core.internal.json.JsonFields;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.exceptions.NoSuchPlanTaskException;
import org.jspecify.annotations.Nullable;

/** Finds the manifests of a scan, through the lists that the index keeps. */
public final class ScanManifests {
  private record ListKey(
      String scope, long snapshotId, @Nullable String location, @Nullable Long start) {}

  private final ManifestIndex index;
  private final Scan scan;
  private final String scope;
  private @Nullable ManifestList lastSearched;

  public ScanManifests(ManifestIndex index, Scan scan) {
    this.index = index;
    this.scan = scan;
    this.scope = MetadataFiles.cacheScope(scan.table());
  }

  /** The manifests that the scan reads; none if it has no snapshot. */
  ManifestList all() {
    Snapshot snapshot = scan.snapshot();
    AppendRange increment = scan.increment();
    if (snapshot == null) {
      return ManifestList.of(List.of());
    }
    return increment == null
        ? of(snapshot)
        : index
            .heap()
            .get(key(snapshot, increment.start()), ManifestList.class, () -> appended(increment));
  }

  /** Keeps the scan's list and indexes its manifests, so that a plan needs nothing from storage. */
  public void warm() throws InterruptedException {
    // Not on this thread, where an interrupt would make a sound list look unreadable.
    ManifestList list = index.mapInParallel(List.of(this), ScanManifests::all).next();
    index.warm(list.deletes().manifests(), scan.io());
    index.warm(list.data().manifests(), scan.io());
  }

  /** A data manifest that a plan-task names: of the scan's snapshot if it has one, or of any. */
  Manifest find(String path) {
    Optional<Manifest> found = lastSearched == null ? Optional.empty() : lastSearched.find(path);
    return found
        .or(() -> scan.snapshot() == null ? findInAnySnapshot(path) : search(all(), path))
        .orElseThrow(
            () ->
                new NoSuchPlanTaskException(
                    "The plan-task names a manifest that is in no live snapshot of this table, or not in the one that it names: %s",
                    path.length() > 1_000 ? JsonFields.shorten(path) : path));
  }

  private Optional<Manifest> search(ManifestList list, String path) {
    lastSearched = list;
    return list.find(path);
  }

  /** Looks in lists that are in memory first: one of them is nearly always the plan's. */
  private Optional<Manifest> findInAnySnapshot(String path) {
    List<Snapshot> snapshots = scan.table().snapshots();
    List<Snapshot> unread = new ArrayList<>();
    for (int i = snapshots.size() - 1; i >= 0; i--) {
      ManifestList list = index.heap().peek(key(snapshots.get(i), null), ManifestList.class);
      Optional<Manifest> found = list == null ? Optional.empty() : search(list, path);
      if (found.isPresent()) {
        return found;
      }
      if (list == null) {
        unread.add(snapshots.get(i));
      }
    }
    // A list that cannot be read matters only if the manifest is in no other.
    AtomicReference<PlanningException> failure = new AtomicReference<>();
    Iterator<Optional<Snapshot>> holders =
        index.mapInParallel(unread, snapshot -> holder(snapshot, path, failure));
    while (holders.hasNext()) {
      Optional<Snapshot> holder = holders.next();
      if (holder.isPresent()) {
        return search(of(holder.get()), path);
      }
    }
    PlanningException unreadable = failure.get();
    if (unreadable != null) {
      throw unreadable;
    }
    return Optional.empty();
  }

  private Optional<Snapshot> holder(
      Snapshot snapshot, String path, AtomicReference<PlanningException> failure) {
    try {
      return some(snapshot, listed -> listed.path().equals(path))
          .find(path)
          .map(manifest -> snapshot);
    } catch (PlanningException e) {
      failure.compareAndSet(null, e);
      return Optional.empty();
    }
  }

  /** All manifests of any snapshot of the scan's table. */
  ManifestList of(Snapshot snapshot) {
    return index
        .heap()
        .get(key(snapshot, null), ManifestList.class, () -> some(snapshot, listed -> true));
  }

  /** Reads a list past the cache, where one that is needed only in passing would push out more. */
  private ManifestList some(Snapshot snapshot, Predicate<ListedManifest> wanted) {
    return index.readList(scan.table(), snapshot, scan.io(), wanted);
  }

  /** A manifest's row ids are those of the newest list that has it, as in Iceberg. */
  private ManifestList appended(AppendRange increment) {
    Map<String, Manifest> added = new LinkedHashMap<>();
    // Each list repeats most of the next one's. Dropping those at once keeps what waits here small.
    Set<String> taken = ConcurrentHashMap.newKeySet();
    Predicate<ListedManifest> wanted =
        listed -> mayBeAmong(increment, listed.snapshotId()) && !taken.contains(listed.path());
    Iterator<ManifestList> lists =
        index.mapInParallel(
            List.copyOf(increment.appends().values()), snapshot -> some(snapshot, wanted));
    while (lists.hasNext()) {
      for (Manifest manifest : lists.next().data().manifests()) {
        added.putIfAbsent(manifest.path(), manifest);
        taken.add(manifest.path());
      }
    }
    return ManifestList.of(List.copyOf(added.values()));
  }

  private static boolean mayBeAmong(AppendRange increment, long snapshotId) {
    return snapshotId == ListedManifest.UNKNOWN || increment.appends().containsKey(snapshotId);
  }

  private ListKey key(Snapshot snapshot, @Nullable Long start) {
    return new ListKey(scope, snapshot.snapshotId(), snapshot.manifestListLocation(), start);
  }
}
