package dev.lakeplan.planner.core.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.lakeplan.iceberg.internal.ListedManifest;
import dev.lakeplan.planner.InvalidScanException;
import dev.lakeplan.planner.ScanPlan;
import dev.lakeplan.planner.ShardPruner;
import dev.lakeplan.planner.core.internal.column.Bits;
import dev.lakeplan.planner.core.internal.deletes.DeleteMatcher;
import dev.lakeplan.planner.core.internal.index.Entries;
import dev.lakeplan.planner.core.internal.index.IndexedManifest;
import dev.lakeplan.planner.core.internal.index.Manifest;
import dev.lakeplan.planner.core.internal.index.ManifestGroup;
import dev.lakeplan.planner.core.internal.index.ManifestIndex;
import dev.lakeplan.planner.core.internal.index.ManifestList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Carries out one scan: its whole plan, or the page of one plan-task. */
public final class Planning {
  @SuppressWarnings("ArrayRecordComponent") // A set of rows, which is never compared.
  private record Matches(Manifest manifest, long[] entries) {}

  private final ManifestIndex index;
  private final Scan scan;
  private final Selection selection;
  private final ListPruning pruning;
  private final ManifestGroup data;
  private final List<Manifest> deleteManifests;

  /** Reads the scan's manifest list. */
  public Planning(ManifestIndex index, ShardPruner shards, Scan scan) {
    this.index = index;
    this.scan = scan;
    this.selection = new Selection(scan, shards);
    ManifestList manifests = new ScanManifests(index, scan).all();
    this.pruning = new ListPruning(index.heap(), scan, selection);
    this.data = manifests.data();
    this.deleteManifests = pruning.deletes(manifests.deletes());
  }

  /** Plans the scan, reads its first batch, and adds what it pruned to the totals. */
  public ScanPlan plan(int batchSize, PruningTotals totals) {
    PruningTotals.Tally tally = new PruningTotals.Tally(data);
    Batches batches = new Batches(batchSize);
    boolean takesAll = scan.filter() == null && scan.increment() == null && scan.minRows() == null;
    Page first = takesAll ? batchByPosition(batches, tally) : batchByMatches(batches, tally);
    totals.add(tally);
    boolean needsSnapshot = !deleteManifests.isEmpty() || data.hasRowIds();
    ScanJson json = new ScanJson(scan);
    return new Plan(
        PlanIds.encode(scan, json),
        scan,
        first,
        batches.rest(),
        Tokens.encoder(json, needsSnapshot),
        this::fetch);
  }

  /** The manifest list counts the entries, so only the first batch's manifests are read. */
  private Page batchByPosition(Batches batches, PruningTotals.Tally tally) {
    List<Manifest> uncounted =
        data.manifests().stream()
            .filter(manifest -> manifest.listed().entries() == ListedManifest.UNKNOWN)
            .toList();
    Iterator<Entries> read = index.map(uncounted, scan.io(), IndexedManifest::entries);
    for (Manifest manifest : data.manifests()) {
      ListedManifest listed = manifest.listed();
      Entries entries = listed.entries() == ListedManifest.UNKNOWN ? read.next() : null;
      batches.addPositions(manifest, entries == null ? listed.entries() : entries.size());
      tally.returns(manifest, entries == null ? listed.liveFiles() : Bits.count(entries.live()));
    }
    return fetch(batches.first());
  }

  private Page batchByMatches(Batches batches, PruningTotals.Tally tally) {
    Iterator<Matches> found =
        index.map(
            pruning.data(data),
            scan.io(),
            manifest -> new Matches(manifest.manifest(), selection.select(manifest)));
    RowLimit limit = new RowLimit(index, scan, selection, deletes());
    List<Slice> first = new ArrayList<>();
    while (found.hasNext() && !limit.isReached()) {
      Matches matches = found.next();
      int[] entries = limit.take(matches.manifest(), Bits.rows(matches.entries()));
      tally.returns(matches.manifest(), entries.length);
      int inFirst = batches.addMatches(matches.manifest(), entries);
      if (inFirst > 0) {
        first.add(new Slice(matches.manifest(), Arrays.copyOf(entries, inFirst)));
      }
    }
    return page(first);
  }

  /** Reads the ranges of a plan-task, after checking that they are the table's. */
  public Page fetch(List<EntryRange> ranges) {
    Map<String, List<EntryRange>> byPath = new LinkedHashMap<>();
    ranges.forEach(
        range -> byPath.computeIfAbsent(range.manifest(), path -> new ArrayList<>()).add(range));
    ScanManifests lists = new ScanManifests(index, scan);
    List<Manifest> named = byPath.keySet().stream().map(lists::find).toList();
    List<Slice> slices = new ArrayList<>();
    index
        .map(
            named,
            scan.io(),
            manifest -> slice(manifest, requireNonNull(byPath.get(manifest.listed().path()))))
        .forEachRemaining(slices::add);
    slices.removeIf(slice -> slice.entries().length == 0);
    return page(slices);
  }

  private Slice slice(IndexedManifest manifest, List<EntryRange> ranges) {
    int size = manifest.entries().size();
    long[] wanted = Bits.none(size);
    for (EntryRange range : ranges) {
      if (range.end() > size) {
        throw new InvalidScanException(
            "The plan-task's range [%d, %d) is out of range: %s has %d entries"
                .formatted(range.start(), range.end(), range.manifest(), size));
      }
      int before = Bits.count(wanted);
      Bits.or(wanted, Bits.range(size, range.start(), range.end()));
      if (Bits.count(wanted) - before != range.end() - range.start()) {
        throw new InvalidScanException("The plan-task's ranges overlap in " + range.manifest());
      }
    }
    Bits.and(wanted, selection.candidates(manifest));
    return new Slice(manifest.manifest(), Bits.rows(selection.narrow(manifest, wanted)));
  }

  private Page page(List<Slice> slices) {
    DeleteMatcher deletes = deletes();
    return new Page(
        index,
        scan,
        selection,
        slices,
        slices.stream().map(slice -> deletes.match(slice.manifest(), slice.entries())).toList(),
        deletes);
  }

  private DeleteMatcher deletes() {
    return new DeleteMatcher(index, scan.table(), scan.io(), deleteManifests);
  }
}
