package dev.lakeplan.planner.core.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.lakeplan.planner.InvalidScanException;
import dev.lakeplan.planner.core.internal.column.Bits;
import dev.lakeplan.planner.core.internal.index.IndexedManifest;
import dev.lakeplan.planner.core.internal.index.Manifest;
import dev.lakeplan.planner.core.internal.index.ManifestIndex;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.exceptions.NoSuchPlanTaskException;

/**
 * Finds the entries that a batch's ranges stand for.
 *
 * @param cutByList whether the ranges may have been cut by a list's counts, with no manifest read
 */
record RangeReader(ManifestIndex index, Scan scan, Selection selection, boolean cutByList) {
  /** The scan's entries among the ranges, after checking that these are the table's. */
  List<Slice> read(List<EntryRange> ranges) {
    Map<String, List<EntryRange>> byPath = new LinkedHashMap<>();
    ranges.forEach(
        range -> byPath.computeIfAbsent(range.manifest(), path -> new ArrayList<>()).add(range));
    ScanManifests lists = new ScanManifests(index, scan);
    List<Manifest> named = byPath.keySet().stream().map(lists::find).toList();
    List<Slice> slices = new ArrayList<>();
    index
        .map(
            named,
            scan,
            manifest -> slice(manifest, requireNonNull(byPath.get(manifest.listed().path()))))
        .forEachRemaining(slices::add);
    return slices;
  }

  private Slice slice(IndexedManifest manifest, List<EntryRange> ranges) {
    int size = manifest.entries().size();
    long[] wanted = Bits.none(size);
    for (EntryRange range : ranges) {
      int end = endOf(range, manifest.manifest(), size);
      int start = Math.min(range.start(), end);
      int before = Bits.count(wanted);
      Bits.or(wanted, Bits.range(size, start, end));
      if (Bits.count(wanted) - before != end - start) {
        throw new InvalidScanException("The plan-task's ranges overlap in " + range.manifest());
      }
    }
    Bits.and(wanted, selection.candidates(manifest));
    return new Slice(manifest.manifest(), Bits.rows(selection.narrow(manifest, wanted).entries()));
  }

  /** Ranges that were cut by a wrong count must still hold each entry exactly once. */
  private int endOf(EntryRange range, Manifest manifest, int size) {
    int listed = cutByList ? manifest.listed().entries() : size;
    if (range.end() > Math.max(size, listed)) {
      throw new InvalidScanException(
          "The plan-task's range [%d, %d) is out of range: %s has %d entries"
              .formatted(range.start(), range.end(), range.manifest(), size));
    }
    if (range.end() != listed || listed >= size) {
      return Math.min(range.end(), size);
    }
    // No plan is cut by such a list, so nothing says whether a later range has the rest.
    if (!manifest.countsAddUp()) {
      throw new NoSuchPlanTaskException(
          "The plan-task's range ends where a manifest list wrongly says that %s ends. Plan the scan again",
          range.manifest());
    }
    return size;
  }
}
