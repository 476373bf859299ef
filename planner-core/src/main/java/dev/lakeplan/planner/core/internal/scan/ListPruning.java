package dev.lakeplan.planner.core.internal.scan;

import dev.lakeplan.planner.core.internal.column.Bits;
import dev.lakeplan.planner.core.internal.column.Bounds;
import dev.lakeplan.planner.core.internal.column.ColumnStats;
import dev.lakeplan.planner.core.internal.column.Reading;
import dev.lakeplan.planner.core.internal.filter.StatsPruning;
import dev.lakeplan.planner.core.internal.filter.SummaryPruning;
import dev.lakeplan.planner.core.internal.filter.Term;
import dev.lakeplan.planner.core.internal.index.HeapCache;
import dev.lakeplan.planner.core.internal.index.IndexedManifest;
import dev.lakeplan.planner.core.internal.index.Manifest;
import dev.lakeplan.planner.core.internal.index.ManifestGroup;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Skips manifests as {@link Selection} skips files: by columns with a row per manifest, 64 at a
 * time. Asking each of thousands of manifests would be most of a selective scan's work. This only
 * comes first; what it keeps is still asked.
 */
final class ListPruning {
  private record PartitionRanges(Object group, int specId, int place, Reading reading) {}

  private record ColumnRanges(Object group, int fieldId, Reading reading) {}

  private final HeapCache cache;
  private final Scan scan;
  private final Selection selection;

  ListPruning(HeapCache cache, Scan scan, Selection selection) {
    this.cache = cache;
    this.scan = scan;
    this.selection = selection;
  }

  /** The delete manifests that may apply to a matching file. No column range may drop one. */
  List<Manifest> deletes(ManifestGroup group) {
    return scan.filter() == null ? group.manifests() : kept(group, byPartitionRanges(group));
  }

  /** The data manifests that may hold a match. */
  List<Manifest> data(ManifestGroup group) {
    long[] rows = byPartitionRanges(group);
    scan.condition()
        .narrow(
            rows,
            (leaf, undecided) ->
                columnRanges(group, leaf.term(), undecided)
                    .ifPresent(ranges -> StatsPruning.narrow(leaf, ranges, undecided)));
    return kept(group, rows);
  }

  private List<Manifest> kept(ManifestGroup group, long[] rows) {
    List<Manifest> kept = new ArrayList<>();
    for (int row : Bits.rows(rows)) {
      Manifest manifest = group.manifests().get(row);
      if (selection.partitionRangesMayMatch(manifest)) {
        kept.add(manifest);
      }
    }
    return kept;
  }

  private long[] byPartitionRanges(ManifestGroup group) {
    long[] all = Bits.none(group.manifests().size());
    group
        .bySpec()
        .forEach(
            (specId, ofSpec) -> {
              long[] rows = ofSpec.clone();
              selection
                  .filterOf(specId)
                  .narrow(
                      rows,
                      (place, reading) ->
                          cache.get(
                              new PartitionRanges(group.identity(), specId, place, reading),
                              Bounds.class,
                              () ->
                                  SummaryPruning.asBounds(
                                      group.manifests().stream().map(Manifest::listed).toList(),
                                      specId,
                                      place,
                                      reading)));
              Bits.or(all, rows);
            });
    return all;
  }

  /** Gathered once earlier scans have made nearly all manifests' summaries, so it reads nothing. */
  private Optional<Bounds> columnRanges(ManifestGroup group, Term term, long[] undecided) {
    ColumnRanges key = new ColumnRanges(group.identity(), term.fieldId(), term.reading());
    List<Manifest> manifests = group.manifests();
    Bounds known = cache.peek(key, Bounds.class);
    if (known != null || Bits.count(undecided) < manifests.size() / 2) {
      return Optional.ofNullable(known);
    }
    Bounds unknown = Bounds.of(ColumnStats.absent(1), term.reading());
    List<Bounds> summaries = new ArrayList<>();
    int missing = 0;
    for (Manifest manifest : manifests) {
      Bounds summary = IndexedManifest.residentSummary(manifest, term.fieldId(), term.reading());
      if (summary == null && ++missing > manifests.size() / 16) {
        return Optional.empty();
      }
      summaries.add(summary == null ? unknown : summary);
    }
    return Optional.of(cache.get(key, Bounds.class, () -> Bounds.stack(summaries, term.reading())));
  }
}
