package dev.lakeplan.planner.core.internal.scan;

import dev.lakeplan.planner.SnapshotDiff.DeleteChange;
import dev.lakeplan.planner.UnsupportedScanException;
import dev.lakeplan.planner.core.internal.column.Bits;
import dev.lakeplan.planner.core.internal.deletes.DeleteMatcher;
import dev.lakeplan.planner.core.internal.index.FileRow;
import dev.lakeplan.planner.core.internal.index.IndexedManifest;
import dev.lakeplan.planner.core.internal.index.Manifest;
import dev.lakeplan.planner.core.internal.index.ManifestIndex;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.iceberg.FileFormat;
import org.jspecify.annotations.Nullable;

/**
 * Finds which delete files begin or cease to apply to which data files, between two snapshots.
 *
 * <p>The data files in the partitions of the delete files that came or went are first matched with
 * only the delete manifests that differ. A file that one of those touches is then matched with all
 * deletes of both snapshots, since a deletion vector also ends the effect of position deletes that
 * stay in the table.
 *
 * <p>A plan applies a delete file that names its data file even if their partitions differ. So the
 * other partitions are searched too, if such a delete file is left without its data file.
 */
final class DeleteChanges {
  /** Each file may have thousands of equality deletes, so few are matched at once. */
  private static final int FILES_PER_STEP = 256;

  private static final int MAX_RUNS = 2_000_000;

  /** A delete file, and where one snapshot lists it. */
  private record Listed(FileIdentity key, Manifest manifest, int entry, boolean isVector) {}

  /** The data files for which a delete file begins or ceases to apply. */
  private static final class Uses {
    final Listed delete;
    final EntryRuns dataFiles = new EntryRuns();
    @Nullable Listed replaces;

    Uses(Listed delete) {
      this.delete = delete;
    }
  }

  /** The delete files of some manifests. */
  private final class Deletes {
    private final DeleteMatcher matcher;
    private final Map<Integer, Listed> byNumber = new HashMap<>();

    Deletes(List<Manifest> manifests) {
      matcher = new DeleteMatcher(index, scan.table(), scan, manifests);
    }

    void forEachFile(Slice files, BiConsumer<Integer, Map<FileIdentity, Listed>> action) {
      for (Slice step : files.cut(FILES_PER_STEP).toList()) {
        int[][] deletes = matcher.match(step.manifest(), step.entries());
        for (int i = 0; i < deletes.length; i++) {
          action.accept(step.entries()[i], byKey(deletes[i]));
        }
      }
    }

    Map<FileIdentity, Listed> byKey(int[] numbers) {
      Map<FileIdentity, Listed> found = new LinkedHashMap<>();
      for (int number : numbers) {
        Listed delete =
            byNumber.computeIfAbsent(
                number,
                same ->
                    listed(
                        index.open(matcher.index().manifest(number), scan),
                        matcher.index().entry(number),
                        new FileRow()));
        found.put(delete.key, delete);
      }
      return found;
    }
  }

  private final ManifestIndex index;
  private final Selection selection;
  private final Scan scan;
  private final ManifestDiff diff;
  private final Deletes gone;
  private final Deletes fresh;
  private final Deletes before;
  private final Deletes after;
  private final Map<FileIdentity, Uses> added = new LinkedHashMap<>();
  private final Map<FileIdentity, Uses> removed = new LinkedHashMap<>();

  /** The delete files that came or went and name a data file, which has not been found yet. */
  private final Set<FileIdentity> unplaced = new HashSet<>();

  private int runs;

  /** Takes the delete manifests of both snapshots. */
  DeleteChanges(
      ManifestIndex index, Selection selection, List<Manifest> before, List<Manifest> after) {
    this.index = index;
    this.selection = selection;
    this.scan = selection.scan();
    this.diff = ManifestDiff.of(before, after);
    this.gone = new Deletes(diff.gone());
    this.fresh = new Deletes(diff.fresh());
    this.before = new Deletes(before);
    this.after = new Deletes(after);
  }

  /**
   * Does the work, once, and returns the data files of both snapshots whose deletes differ.
   *
   * @param data the later snapshot's data manifests
   * @param files the data files that only one of the snapshots has
   */
  List<Slice> findChanged(List<Manifest> data, ManifestDiff.Files files) {
    ManifestDiff.Files deletes = diff.files(index, scan);
    DeletePartitions partitions = new DeletePartitions(scan);
    deletes.removed().forEach(slice -> note(slice, partitions, delete -> {}));
    deletes
        .added()
        .forEach(
            slice -> note(slice, partitions, delete -> added.put(delete.key, new Uses(delete))));
    if (partitions.isEmpty()) {
      return List.of();
    }
    files.removed().forEach(slice -> touchedBy(slice, gone));
    files.added().forEach(slice -> noteDeletesOfNew(touchedBy(slice, fresh)));
    Map<String, Slice> newFiles = new HashMap<>();
    files.added().forEach(slice -> newFiles.put(slice.manifest().id(), slice));
    List<Slice> changed = new ArrayList<>();
    Consumer<Slice> examine = old -> changed.add(compare(touchedBy(old, gone, fresh)));
    List<Manifest> near = data.stream().filter(partitions::mayBeIn).toList();
    index
        .map(near, scan, each -> oldFiles(each, partitions.entriesOf(each), newFiles))
        .forEachRemaining(examine);
    if (!unplaced.isEmpty()) {
      index
          .map(data, scan, each -> oldFiles(each, partitions.otherEntriesOf(each), newFiles))
          .forEachRemaining(examine);
    }
    return changed;
  }

  /**
   * Takes in the delete files that came or went, but for those of partitions that the filter drops.
   */
  private void note(Slice deletes, DeletePartitions partitions, Consumer<Listed> action) {
    IndexedManifest manifest = index.open(deletes.manifest(), scan);
    long[] possible = selection.partitionsOf(manifest).possible();
    FileRow row = new FileRow();
    for (int entry : deletes.entries()) {
      if (Bits.get(possible, manifest.entries().partition(entry))) {
        Listed delete = listed(manifest, entry, row);
        action.accept(delete);
        partitions.add(manifest, entry);
        if (row.target().isPresent()) {
          unplaced.add(delete.key);
        }
      }
    }
  }

  /** Those of some entries that both snapshots have. */
  private static Slice oldFiles(
      IndexedManifest manifest, long[] entries, Map<String, Slice> newFiles) {
    Bits.and(entries, manifest.entries().live());
    Slice fresh = newFiles.get(manifest.manifest().id());
    if (fresh != null) {
      Bits.andNot(entries, fresh.toBits(manifest.entries().size()));
    }
    return new Slice(manifest.manifest(), Bits.rows(entries));
  }

  /**
   * The files that match the filter, and a delete file of some manifests. It places those deletes.
   */
  private Slice touchedBy(Slice files, Deletes... manifests) {
    BitSet found = new BitSet();
    for (Deletes each : manifests) {
      each.forEachFile(
          files,
          (entry, deletes) -> {
            deletes.keySet().forEach(unplaced::remove);
            found.set(entry, found.get(entry) || !deletes.isEmpty());
          });
    }
    return selection.narrow(index.open(files.manifest(), scan), found.stream().toArray());
  }

  private void noteDeletesOfNew(Slice files) {
    after.forEachFile(
        files,
        (entry, deletes) ->
            deletes.values().stream()
                .filter(delete -> added.containsKey(delete.key))
                .forEach(delete -> use(added, delete, files.manifest(), entry)));
  }

  private Slice compare(Slice files) {
    IntStream.Builder changed = IntStream.builder();
    for (Slice step : files.cut(FILES_PER_STEP).toList()) {
      int[][] were = before.matcher.match(step.manifest(), step.entries());
      int[][] are = after.matcher.match(step.manifest(), step.entries());
      for (int i = 0; i < were.length; i++) {
        if (noteDifference(
            before.byKey(were[i]), after.byKey(are[i]), step.manifest(), step.entries()[i])) {
          changed.add(step.entries()[i]);
        }
      }
    }
    return new Slice(files.manifest(), changed.build().toArray());
  }

  private boolean noteDifference(
      Map<FileIdentity, Listed> were, Map<FileIdentity, Listed> are, Manifest data, int entry) {
    Listed oldVector = null;
    for (Listed delete : were.values()) {
      if (!are.containsKey(delete.key)) {
        use(removed, delete, data, entry);
        oldVector = delete.isVector ? delete : oldVector;
      }
    }
    for (Listed delete : are.values()) {
      if (!were.containsKey(delete.key)) {
        use(added, delete, data, entry).replaces = delete.isVector ? oldVector : null;
      }
    }
    return !were.keySet().equals(are.keySet());
  }

  /** Notes that a delete file begins or ceases to apply to a data file. */
  private Uses use(Map<FileIdentity, Uses> all, Listed delete, Manifest data, int entry) {
    Uses uses = all.computeIfAbsent(delete.key, key -> new Uses(delete));
    if (uses.dataFiles.add(data, entry) && ++runs > MAX_RUNS) {
      throw new UnsupportedScanException(
          "The commit's delete files apply to more than %d runs of data files. Narrow the filter, or start anew from latest-full"
              .formatted(MAX_RUNS));
    }
    return uses;
  }

  /** Leaves the row at the entry's file. */
  private static Listed listed(IndexedManifest manifest, int entry, FileRow row) {
    FileIdentity key = FileIdentity.of(manifest, entry, row);
    return new Listed(key, manifest.manifest(), entry, row.format() == FileFormat.PUFFIN);
  }

  /** The delete files that begin to apply, as a page of the scan would have them. */
  List<DeleteChange> added(Page page) {
    return describe(added, page);
  }

  /** The delete files that cease to apply to a file that stays. */
  List<DeleteChange> removed(Page page) {
    return describe(removed, page);
  }

  private List<DeleteChange> describe(Map<FileIdentity, Uses> all, Page page) {
    List<DeleteChange> changes = new ArrayList<>();
    for (Uses uses : all.values()) {
      List<String> dataFiles = uses.dataFiles.locations(page);
      Listed replaced = uses.replaces;
      if (!dataFiles.isEmpty() || scan.filter() == null) {
        changes.add(
            new DeleteChange(
                PageObjects.deleteFile(page, uses.delete.manifest, uses.delete.entry),
                dataFiles,
                replaced == null
                    ? null
                    : PageObjects.deleteFile(page, replaced.manifest, replaced.entry)));
      }
    }
    return changes;
  }
}
