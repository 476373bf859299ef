package dev.lakeplan.planner.core.internal.scan;

import dev.lakeplan.planner.SnapshotDiff.DeleteChange;
import dev.lakeplan.planner.core.internal.column.Bits;
import dev.lakeplan.planner.core.internal.deletes.DeleteMatcher;
import dev.lakeplan.planner.core.internal.index.FileRow;
import dev.lakeplan.planner.core.internal.index.IndexedManifest;
import dev.lakeplan.planner.core.internal.index.Manifest;
import dev.lakeplan.planner.core.internal.index.ManifestIndex;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.FileFormat;
import org.jspecify.annotations.Nullable;

/**
 * Finds which delete files begin or cease to apply to which data files, between two snapshots.
 *
 * <p>Each data file is first matched with only the delete manifests that differ, which are few and
 * small. A file that one of them touches is then matched with all deletes of both snapshots, since
 * a deletion vector also ends the effect of position deletes that stay in the table.
 */
final class DeleteChanges {
  /** Each file may have thousands of equality deletes, so few are matched at once. */
  private static final int FILES_PER_STEP = 256;

  /** A delete file, and where one snapshot lists it. */
  private record Listed(FileKey key, Manifest manifest, int entry, boolean isVector) {}

  /** The data files for which a delete file begins or ceases to apply. */
  private static final class Uses {
    final Listed delete;

    /** Each is a manifest's place in {@code touched} and an entry, as two halves of a number. */
    final LongStream.Builder dataFiles = LongStream.builder();

    @Nullable Listed replaces;

    Uses(Listed delete) {
      this.delete = delete;
    }
  }

  /** All delete files of one snapshot. */
  private final class Deletes {
    private final DeleteMatcher matcher;
    private final Map<Integer, Listed> byNumber = new HashMap<>();

    Deletes(List<Manifest> manifests) {
      matcher = matcherOf(manifests);
    }

    Map<FileKey, Listed> byKey(int[] numbers) {
      Map<FileKey, Listed> found = new LinkedHashMap<>();
      for (int number : numbers) {
        Listed delete =
            byNumber.computeIfAbsent(
                number,
                same -> listed(matcher.index().manifest(number), matcher.index().entry(number)));
        found.put(delete.key, delete);
      }
      return found;
    }
  }

  private final ManifestIndex index;
  private final Selection selection;
  private final Scan scan;
  private final ManifestDiff diff;
  private final DeleteMatcher gone;
  private final DeleteMatcher fresh;
  private final Deletes before;
  private final Deletes after;
  private final List<Manifest> touched = new ArrayList<>();
  private final Map<FileKey, Uses> added = new LinkedHashMap<>();
  private final Map<FileKey, Uses> removed = new LinkedHashMap<>();

  /** Takes the delete manifests of both snapshots. */
  DeleteChanges(
      ManifestIndex index, Selection selection, List<Manifest> before, List<Manifest> after) {
    this.index = index;
    this.selection = selection;
    this.scan = selection.scan();
    this.diff = ManifestDiff.of(before, after);
    this.gone = matcherOf(diff.gone());
    this.fresh = matcherOf(diff.fresh());
    this.before = new Deletes(before);
    this.after = new Deletes(after);
  }

  /**
   * Does the work, once, and returns the data files of both snapshots whose deletes differ.
   *
   * @param data the later snapshot's data manifests
   * @param newFiles those of their entries that the earlier snapshot lacks, and that match the
   *     filter
   */
  List<Slice> findChanged(List<Manifest> data, List<Slice> newFiles) {
    ManifestDiff.Files deletes = diff.files(index, scan);
    if (deletes.added().isEmpty() && deletes.removed().isEmpty()) {
      return List.of();
    }
    for (Slice slice : deletes.added()) {
      for (int entry : slice.entries()) {
        Listed delete = listed(slice.manifest(), entry);
        added.put(delete.key, new Uses(delete));
      }
    }
    Map<String, Slice> newByManifest = new HashMap<>();
    newFiles.forEach(slice -> newByManifest.put(slice.manifest().id(), slice));
    newFiles.forEach(this::noteDeletesOfNew);
    List<Slice> changed = new ArrayList<>();
    index
        .map(
            data, scan, manifest -> oldFiles(manifest, newByManifest.get(manifest.manifest().id())))
        .forEachRemaining(files -> changed.add(compare(mayHaveChanged(files))));
    return changed;
  }

  private void noteDeletesOfNew(Slice files) {
    touched.add(files.manifest());
    for (Slice step : files.cut(FILES_PER_STEP).toList()) {
      int[][] deletes = after.matcher.match(step.manifest(), step.entries());
      for (int i = 0; i < deletes.length; i++) {
        for (FileKey key : after.byKey(deletes[i]).keySet()) {
          Uses uses = added.get(key);
          if (uses != null) {
            uses.dataFiles.add(placeOf(step.entries()[i]));
          }
        }
      }
    }
  }

  private Slice oldFiles(IndexedManifest manifest, @Nullable Slice newFiles) {
    long[] old = selection.select(manifest).entries();
    if (newFiles != null && !Bits.isEmpty(old)) {
      Bits.andNot(old, newFiles.toBits(manifest.entries().size()));
    }
    return new Slice(manifest.manifest(), Bits.rows(old));
  }

  /** The files that match a delete file of a manifest which came or went. */
  private Slice mayHaveChanged(Slice files) {
    IntStream.Builder found = IntStream.builder();
    for (Slice step : files.cut(FILES_PER_STEP).toList()) {
      int[][] were = gone.match(step.manifest(), step.entries());
      int[][] are = fresh.match(step.manifest(), step.entries());
      IntStream.range(0, were.length)
          .filter(i -> were[i].length + are[i].length > 0)
          .forEach(i -> found.add(step.entries()[i]));
    }
    return new Slice(files.manifest(), found.build().toArray());
  }

  private Slice compare(Slice files) {
    touched.add(files.manifest());
    IntStream.Builder changed = IntStream.builder();
    for (Slice step : files.cut(FILES_PER_STEP).toList()) {
      int[][] were = before.matcher.match(step.manifest(), step.entries());
      int[][] are = after.matcher.match(step.manifest(), step.entries());
      for (int i = 0; i < were.length; i++) {
        if (noteDifference(
            before.byKey(were[i]), after.byKey(are[i]), placeOf(step.entries()[i]))) {
          changed.add(step.entries()[i]);
        }
      }
    }
    return new Slice(files.manifest(), changed.build().toArray());
  }

  private boolean noteDifference(
      Map<FileKey, Listed> were, Map<FileKey, Listed> are, long dataFile) {
    Listed oldVector = null;
    for (Listed delete : were.values()) {
      if (!are.containsKey(delete.key)) {
        removed.computeIfAbsent(delete.key, key -> new Uses(delete)).dataFiles.add(dataFile);
        oldVector = delete.isVector ? delete : oldVector;
      }
    }
    for (Listed delete : are.values()) {
      if (!were.containsKey(delete.key)) {
        Uses uses = added.computeIfAbsent(delete.key, key -> new Uses(delete));
        uses.dataFiles.add(dataFile);
        uses.replaces = delete.isVector ? oldVector : null;
      }
    }
    return !were.keySet().equals(are.keySet());
  }

  private long placeOf(int entryOfLastTouched) {
    return (long) (touched.size() - 1) << Integer.SIZE | entryOfLastTouched;
  }

  private Listed listed(Manifest manifest, int entry) {
    FileRow row = new FileRow();
    FileKey key = FileKey.of(index.open(manifest, scan), entry, row);
    return new Listed(key, manifest, entry, row.format() == FileFormat.PUFFIN);
  }

  private DeleteMatcher matcherOf(List<Manifest> manifests) {
    return new DeleteMatcher(index, scan.table(), scan, manifests);
  }

  /** The delete files that begin to apply, as a page of the scan would have them. */
  List<DeleteChange> added(Page page) {
    return describe(added, page);
  }

  /** The delete files that cease to apply to a file that stays. */
  List<DeleteChange> removed(Page page) {
    return describe(removed, page);
  }

  private List<DeleteChange> describe(Map<FileKey, Uses> all, Page page) {
    List<DeleteChange> changes = new ArrayList<>();
    for (Uses uses : all.values()) {
      long[] places = uses.dataFiles.build().toArray();
      Listed replaced = uses.replaces;
      if (places.length > 0 || scan.filter() == null) {
        changes.add(
            new DeleteChange(
                PageObjects.deleteFile(page, uses.delete.manifest, uses.delete.entry),
                new Paths(page, touched, places),
                replaced == null
                    ? null
                    : PageObjects.deleteFile(page, replaced.manifest, replaced.entry)));
      }
    }
    return changes;
  }

  /** One equality delete file may apply to a million data files, whose paths stay in the index. */
  private static final class Paths extends AbstractList<String> {
    private final Page page;
    private final List<Manifest> manifests;
    private final long[] places;

    Paths(Page page, List<Manifest> manifests, long[] places) {
      this.page = page;
      this.manifests = manifests;
      this.places = places;
    }

    @Override
    public String get(int i) {
      Manifest manifest = manifests.get((int) (places[i] >>> Integer.SIZE));
      return page.open(manifest).keepingPages().file((int) places[i], new FileRow()).path();
    }

    @Override
    public int size() {
      return places.length;
    }
  }
}
