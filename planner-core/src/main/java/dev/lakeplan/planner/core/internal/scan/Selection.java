package dev.lakeplan.planner.core.internal.scan;

import dev.lakeplan.planner.ShardPruner;
import dev.lakeplan.planner.core.internal.column.Bits;
import dev.lakeplan.planner.core.internal.filter.Condition;
import dev.lakeplan.planner.core.internal.filter.PartitionMatches;
import dev.lakeplan.planner.core.internal.filter.SpecFilter;
import dev.lakeplan.planner.core.internal.filter.StatsPruning;
import dev.lakeplan.planner.core.internal.index.Entries;
import dev.lakeplan.planner.core.internal.index.FileRow;
import dev.lakeplan.planner.core.internal.index.IndexedManifest;
import dev.lakeplan.planner.core.internal.index.Manifest;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** Selects a scan's entries, in stages from cheapest to dearest. It is safe for concurrent use. */
public final class Selection {
  private final Scan scan;
  private final Map<Integer, SpecFilter> bySpec = new ConcurrentHashMap<>();

  private final Optional<Predicate<String>> byShard;

  Selection(Scan scan, ShardPruner shards) {
    this.scan = scan;
    this.byShard =
        Optional.ofNullable(scan.filter())
            .flatMap(
                filter -> shards.forScan(scan.table().properties(), filter.toSureExpression()));
  }

  /** The filter as it applies to a manifest's partitions. */
  public SpecFilter filterOf(Manifest manifest) {
    return filterOf(manifest.listed().specId());
  }

  SpecFilter filterOf(int specId) {
    SpecFilter known = bySpec.get(specId);
    return known != null
        ? known
        : bySpec.computeIfAbsent(
            specId, id -> new SpecFilter(scan.condition(), scan.table().spec(id)));
  }

  /** What the filter makes of a manifest's partitions. */
  public PartitionMatches partitionsOf(IndexedManifest manifest) {
    return new PartitionMatches(
        filterOf(manifest.manifest()),
        manifest.partitions(scan.specOf(manifest.manifest())),
        scan.client());
  }

  /** Whether the partition ranges in the manifest list leave room for a match. */
  boolean partitionRangesMayMatch(Manifest manifest) {
    return filterOf(manifest).mayMatch(manifest.listed());
  }

  /** The matching entries of a manifest whose partition ranges may match. */
  long[] select(IndexedManifest manifest) {
    return columnRangesMayMatch(manifest) ? narrow(manifest, candidates(manifest)) : Bits.none(0);
  }

  long[] narrow(IndexedManifest manifest, long[] entries) {
    narrowByPartition(manifest, entries);
    narrowByStats(manifest, entries);
    narrowByShard(manifest, entries);
    return entries;
  }

  boolean columnRangesMayMatch(IndexedManifest manifest) {
    long[] whole = Bits.all(1);
    scan.condition()
        .narrow(
            whole,
            (leaf, rows) ->
                StatsPruning.narrow(
                    leaf, manifest.summary(leaf.term().fieldId(), leaf.term().reading()), rows));
    return !Bits.isEmpty(whole);
  }

  /** The entries that the scan would take if it had no filter. */
  long[] candidates(IndexedManifest manifest) {
    Entries entries = manifest.entries();
    Increment increment = scan.increment();
    if (increment == null) {
      return entries.live();
    }
    long[] added = entries.added();
    Bits.retain(
        added,
        entry -> increment.appends().containsKey(entries.snapshotId(entry, manifest.listed())));
    return added;
  }

  void narrowByPartition(IndexedManifest manifest, long[] rows) {
    if (!filterOf(manifest.manifest()).usesPartitions()) {
      scan.condition().narrow(rows, (leaf, undecided) -> {});
      return;
    }
    long[] possible = partitionsOf(manifest).possible();
    Entries entries = manifest.entries();
    Bits.retain(rows, entry -> Bits.get(possible, entries.partition(entry)));
  }

  boolean prunesShards() {
    return byShard.isPresent();
  }

  void narrowByShard(IndexedManifest manifest, long[] rows) {
    if (byShard.isPresent()) {
      FileRow row = new FileRow();
      Bits.retain(rows, entry -> byShard.get().test(manifest.file(entry, row).path()));
    }
  }

  void narrowByStats(IndexedManifest manifest, long[] rows) {
    Condition filter = scan.filter();
    if (filter == null) {
      return;
    }
    long[] uncounted = rows.clone();
    Bits.and(uncounted, manifest.entries().uncounted());
    Bits.andNot(rows, manifest.entries().empty());
    filter.narrow(
        rows,
        (leaf, undecided) ->
            StatsPruning.narrow(
                leaf, manifest.bounds(leaf.term().fieldId(), leaf.term().reading()), undecided));
    Bits.or(rows, uncounted);
  }
}
