package dev.lakeplan.valueindex.internal.build;

import dev.lakeplan.batch.Workers;
import dev.lakeplan.batch.internal.Cores;
import dev.lakeplan.iceberg.internal.manifest.ListedManifest;
import dev.lakeplan.valueindex.internal.store.FileTable;
import dev.lakeplan.valueindex.internal.store.Part;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;

/** Finds out which of some files a table's snapshots still hold. */
final class HeldFiles {
  private static final int MANIFESTS_AT_ONCE = 8;

  private final TableMetadata table;
  private final FileIO io;

  HeldFiles(TableMetadata table, FileIO io) {
    this.table = table;
    this.io = io;
  }

  /** At least the number of files that all snapshots hold, going by their summaries. */
  long atMost() {
    long files = 0;
    for (Snapshot snapshot : table.snapshots()) {
      Map<String, String> summary = Objects.requireNonNullElse(snapshot.summary(), Map.of());
      String total = summary.get(SnapshotSummary.TOTAL_DATA_FILES_PROP);
      boolean hasParent =
          snapshot.parentId() != null && table.snapshot(snapshot.parentId()) != null;
      String count =
          hasParent ? summary.getOrDefault(SnapshotSummary.ADDED_FILES_PROP, "0") : total;
      if (total == null || count == null || !count.matches("\\d{1,12}")) {
        return Long.MAX_VALUE;
      }
      files += Long.parseLong(count);
    }
    return files;
  }

  /**
   * The numbers of the files that a snapshot holds. It reads the newest manifests first and stops
   * once it has found all, so recent files cost only recent manifests.
   *
   * @param oldestSequence see {@link Part.Scope}
   */
  BitSet among(FileTable files, long oldestSequence) {
    BitSet held = new BitSet();
    Set<String> seen = new HashSet<>();
    List<Snapshot> snapshots = table.snapshots();
    for (int i = snapshots.size() - 1; i >= 0 && held.cardinality() < files.size(); i--) {
      if (snapshots.get(i).sequenceNumber() >= oldestSequence) {
        List<ListedManifest> manifests =
            ManifestReader.manifestsOf(snapshots.get(i), io).stream()
                .filter(each -> each.sequenceNumber() >= oldestSequence && seen.add(each.path()))
                .sorted(Comparator.comparingLong(each -> -each.sequenceNumber()))
                .toList();
        search(manifests, files, held);
      }
    }
    return held;
  }

  private void search(List<ListedManifest> manifests, FileTable files, BitSet held) {
    AtomicInteger missing = new AtomicInteger(files.size() - held.cardinality());
    Workers.forEach(
        manifests,
        Math.min(MANIFESTS_AT_ONCE, Cores.available()),
        () -> {
          ManifestReader reader = new ManifestReader(table, io);
          return manifest -> {
            if (missing.get() > 0) {
              int[] found =
                  reader.read(manifest).stream().mapToInt(file -> files.find(file.key())).toArray();
              synchronized (held) {
                Arrays.stream(found).filter(file -> file >= 0).forEach(held::set);
                missing.set(files.size() - held.cardinality());
              }
            }
          };
        });
  }
}
