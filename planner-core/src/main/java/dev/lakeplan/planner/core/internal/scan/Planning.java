package dev.lakeplan.planner.core.internal.scan;

import dev.lakeplan.planner.Client;
import dev.lakeplan.planner.PlannerStatistics.Pruned;
import dev.lakeplan.planner.ScanPlan;
import dev.lakeplan.planner.core.internal.column.Bits;
import dev.lakeplan.planner.core.internal.deletes.DeleteMatcher;
import dev.lakeplan.planner.core.internal.filter.LongLists;
import dev.lakeplan.planner.core.internal.index.IndexedManifest;
import dev.lakeplan.planner.core.internal.index.Manifest;
import dev.lakeplan.planner.core.internal.index.ManifestGroup;
import dev.lakeplan.planner.core.internal.index.ManifestIndex;
import dev.lakeplan.planner.core.internal.index.ManifestList;
import dev.lakeplan.planner.core.internal.scan.PruningTotals.Tally;
import dev.lakeplan.planner.core.internal.scan.Selection.Matches;
import dev.lakeplan.planner.internal.ScanFacts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** Carries out one scan: its whole plan, or the page of one plan-task. */
public final class Planning {
  /**
   * A scan's batches, with the entries of the first.
   *
   * @param exact see {@link Tokens.Decoded}
   */
  private record Cut(
      Batches batches, List<Slice> first, Tally tally, int openedManifests, boolean exact) {}

  /**
   * A plan's first page, and the ranges of its other pages.
   *
   * @param exact see {@link Tokens.Decoded}
   */
  public record Outline(
      Page first,
      List<List<EntryRange>> rest,
      boolean exact,
      PruningTotals.OnePlan pruned,
      ScanFacts.Source facts) {}

  private final ManifestIndex index;
  private final Scan scan;
  private final Selection selection;
  private final BulkManifestPruning pruning;
  private final ManifestGroup data;
  private final List<Manifest> deleteManifests;
  private final int listedDeleteManifests;

  /** Reads the scan's manifest list. */
  public Planning(ManifestIndex index, Selection selection) {
    this.index = index;
    this.scan = selection.scan();
    this.selection = selection;
    ManifestList manifests = new ScanManifests(index, scan).all();
    this.pruning = new BulkManifestPruning(index.heap(), selection);
    this.data = manifests.data();
    this.deleteManifests = pruning.deletes(manifests.deletes());
    this.listedDeleteManifests = manifests.deletes().manifests().size();
  }

  /** Plans the scan, reads its first batch, and adds what it pruned to the totals. */
  public Outline outline(int batchSize, PruningTotals totals) {
    return outline(batchSize, 0, totals);
  }

  private Outline outline(int batchSize, int filterBytes, PruningTotals totals) {
    Cut cut =
        isUnfiltered() && scan.minRows() == null
            ? cutUnfiltered(batchSize)
            : cutByMatches(batchSize, filterBytes);
    Page first = page(cut.first());
    PruningTotals.OnePlan pruned = totals.add(data, selection.stages(), cut.tally());
    return new Outline(
        first,
        cut.batches().rest(),
        cut.exact(),
        pruned,
        new PlanFacts(first, pruned, cut.openedManifests()));
  }

  /** The {@link #outline}, as a plan with an id and plan-tasks. */
  public ScanPlan plan(int batchSize, PruningTotals totals) {
    ScanJson json = new ScanJson(scan);
    boolean fillsPages =
        scan.client() != Client.LIBRARY
            && (long) json.filterBytes() * batchSize > Batches.RESIDUAL_BYTES;
    Outline outline = outline(batchSize, fillsPages ? json.filterBytes() : 0, totals);
    boolean needsSnapshot = !deleteManifests.isEmpty() || data.hasRowIds();
    return new Plan(
        PlanIds.encode(scan, json),
        scan,
        outline.first(),
        outline.rest(),
        Tokens.encoder(json, needsSnapshot, outline.exact()),
        ranges -> fetch(ranges, outline.exact()),
        outline.facts());
  }

  /** How many of the snapshot's delete manifests the filter rules out, and how many it leaves. */
  public Pruned deleteManifests() {
    return new Pruned(listedDeleteManifests - deleteManifests.size(), deleteManifests.size());
  }

  /** Reads the ranges of a plan-task, after checking that they are the table's. */
  public Page fetch(List<EntryRange> ranges, boolean exact) {
    return page(slices(ranges, exact));
  }

  private boolean isUnfiltered() {
    return scan.filter() == null && scan.increment() == null;
  }

  /** Reads only the first batch's manifests, unless the list's counts are in doubt. */
  private Cut cutUnfiltered(int batchSize) {
    if (data.countsAddUp()) {
      int[] listed = data.manifests().stream().mapToInt(each -> each.listed().entries()).toArray();
      Cut cut = cutByPositions(batchSize, new EntryCounts(listed, data.files(), false), false);
      if (cut.first().stream().noneMatch(slice -> isMiscounted(slice.manifest()))) {
        return cut;
      }
    }
    return cutByPositions(batchSize, EntryCounts.of(index, data, scan), true);
  }

  private Cut cutByPositions(int batchSize, EntryCounts counts, boolean counted) {
    Tally tally = new Tally(selection.stages().size());
    Batches batches = new Batches(batchSize);
    for (int row = 0; row < data.manifests().size(); row++) {
      batches.add(data.manifests().get(row), counts.entries()[row], IntUnaryOperator.identity(), 0);
      tally.returns(data.manifests().get(row), counts.liveFiles()[row]);
    }
    return new Cut(
        batches,
        slices(batches.first(), counted),
        tally,
        data.manifests().size(),
        counts.contradictList());
  }

  /** Takes the size of the filter if tasks repeat it, and it is long enough to fill a page. */
  private Cut cutByMatches(int batchSize, int filterBytes) {
    Tally tally = new Tally(selection.stages().size());
    Batches batches = new Batches(batchSize);
    boolean exact = false;
    Iterator<Matches> found = index.map(pruning.data(data, tally), scan, selection::select);
    RowLimit limit = new RowLimit(index, selection, deletes());
    List<Slice> first = new ArrayList<>();
    LongLists lists = filterBytes == 0 ? null : new LongLists(scan.condition(), scan.client());
    int opened = 0;
    while (found.hasNext() && !limit.isReached()) {
      Matches matches = found.next();
      opened++;
      int[] entries = limit.take(matches.manifest(), Bits.rows(matches.entries()));
      tally.returns(matches.manifest(), entries.length);
      for (int stage = 0; stage < matches.skipped().length; stage++) {
        tally.skips(stage, matches.skipped()[stage]);
      }
      exact |= isUnfiltered() && isMiscounted(matches.manifest());
      double kept =
          lists == null || entries.length == 0 ? 0 : shareKept(lists, matches.manifest(), entries);
      int inFirst =
          batches.add(
              matches.manifest(), entries.length, i -> entries[i], Math.round(kept * filterBytes));
      if (inFirst > 0) {
        first.add(new Slice(matches.manifest(), Arrays.copyOf(entries, inFirst)));
      }
    }
    return new Cut(batches, first, tally, opened, exact);
  }

  private double shareKept(LongLists lists, Manifest manifest, int[] entries) {
    IndexedManifest open = index.open(manifest, scan);
    return lists.shareKept(open, entries, selection.partitionsOf(open));
  }

  private boolean isMiscounted(Manifest manifest) {
    return EntryCounts.isMiscounted(manifest, index.open(manifest, scan).entries());
  }

  private List<Slice> slices(List<EntryRange> ranges, boolean exact) {
    return new RangeReader(index, scan, selection, isUnfiltered() && !exact).read(ranges);
  }

  private Page page(List<Slice> all) {
    List<Slice> slices = all.stream().filter(slice -> slice.entries().length > 0).toList();
    return new Page(index, scan, selection, slices, new PageDeletes(deletes(), slices));
  }

  private DeleteMatcher deletes() {
    return new DeleteMatcher(index, scan.table(), scan, deleteManifests);
  }
}
