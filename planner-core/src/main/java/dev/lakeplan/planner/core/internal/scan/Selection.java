package dev.lakeplan.planner.core.internal.scan;

import dev.lakeplan.planner.PruningStage;
import dev.lakeplan.planner.core.internal.column.Bits;
import dev.lakeplan.planner.core.internal.column.Bounds;
import dev.lakeplan.planner.core.internal.filter.Condition;
import dev.lakeplan.planner.core.internal.filter.Leaf;
import dev.lakeplan.planner.core.internal.filter.PartitionMatches;
import dev.lakeplan.planner.core.internal.filter.SpecFilter;
import dev.lakeplan.planner.core.internal.filter.StatsPruning;
import dev.lakeplan.planner.core.internal.index.Entries;
import dev.lakeplan.planner.core.internal.index.IndexedManifest;
import dev.lakeplan.planner.core.internal.index.Manifest;
import dev.lakeplan.planner.internal.LookupStage;
import dev.lakeplan.planner.internal.StageResources;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;

/**
 * Selects a scan's entries by a list of stages, from the cheapest to the dearest. Plans, their
 * totals and explanations all follow this list. It is safe for concurrent use.
 */
public final class Selection {
  /** The places in the list of the stages for which {@link BulkManifestPruning} has a short cut. */
  static final int PARTITION_RANGES = 0;

  static final int COLUMN_RANGES = 1;

  /**
   * The entries that are left of one manifest.
   *
   * @param skipped how many files each stage removed
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Matches(Manifest manifest, long[] entries, int[] skipped) {}

  private final Scan scan;
  private final boolean asIceberg;
  private final Map<Integer, SpecFilter> bySpec = new ConcurrentHashMap<>();
  private final List<Stage> stages = new ArrayList<>();

  /**
   * Lists the built-in stages, and then those of the added ones that have a test for the scan.
   *
   * @param asIceberg whether the scan may be deciding if a DELETE can just drop whole files. That
   *     commit fails on a file that a look-up or a long list of values rules out, and Iceberg's own
   *     rules do not.
   */
  public Selection(
      Scan scan, Table table, List<PruningStage> added, StageResources shared, boolean asIceberg) {
    this.scan = scan;
    this.asIceberg = asIceberg;
    stages.add(Stage.ofList("manifest partition ranges", this::partitionRangesMayMatch));
    stages.add(Stage.ofColumnRanges("manifest column ranges", this::columnRangesMayMatch));
    stages.add(Stage.ofEntries("file partition values", this::narrowByPartition));
    stages.add(Stage.ofEntries("file column statistics", this::narrowByStats));
    if (scan.filter() != null) {
      Expression filter = scan.filter().toSureExpression();
      for (PruningStage stage : added) {
        if (!(stage instanceof LookupStage lookups)) {
          stage
              .testFor(table, filter)
              .ifPresent(test -> stages.add(Stage.ofLocations(stage.name(), test)));
        } else if (!asIceberg) {
          LookupPruning.of(lookups, this, table, shared).ifPresent(stages::add);
        }
      }
    }
  }

  Scan scan() {
    return scan;
  }

  List<Stage> stages() {
    return stages;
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
            specId, id -> SpecFilter.of(scan.condition(), scan.table().spec(id)));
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

  /** The matching entries of a manifest that every stage has kept by its list. */
  Matches select(IndexedManifest manifest) {
    int[] skipped = new int[stages.size()];
    for (int i = 0; i < skipped.length; i++) {
      if (!stages.get(i).byColumnRanges().test(manifest)) {
        skipped[i] = manifest.manifest().listedFiles();
        return new Matches(manifest.manifest(), Bits.none(0), skipped);
      }
    }
    return narrow(manifest, candidates(manifest));
  }

  /** Removes from a set the entries that a stage rules out one by one. */
  Matches narrow(IndexedManifest manifest, long[] entries) {
    int[] skipped = new int[stages.size()];
    int left = Bits.count(entries);
    for (int i = 0; i < skipped.length; i++) {
      stages.get(i).byEntry().accept(manifest, entries);
      skipped[i] = left - Bits.count(entries);
      left -= skipped[i];
    }
    return new Matches(manifest.manifest(), entries, skipped);
  }

  /** Those of some entries that no stage rules out. */
  Slice narrow(IndexedManifest manifest, int[] entries) {
    Slice all = new Slice(manifest.manifest(), entries);
    return entries.length == 0
        ? all
        : new Slice(
            all.manifest(),
            Bits.rows(narrow(manifest, all.toBits(manifest.entries().size())).entries()));
  }

  private boolean columnRangesMayMatch(IndexedManifest manifest) {
    long[] whole = Bits.all(1);
    scan.condition()
        .narrow(
            whole,
            (leaf, rows) ->
                narrowByBounds(
                    leaf, manifest.summary(leaf.term().fieldId(), leaf.term().reading()), rows));
    return !Bits.isEmpty(whole);
  }

  /** The entries that the scan would take if it had no filter. */
  long[] candidates(IndexedManifest manifest) {
    Entries entries = manifest.entries();
    AppendRange increment = scan.increment();
    if (increment == null) {
      return entries.live();
    }
    long[] added = entries.added();
    Bits.retain(
        added,
        entry -> increment.appends().containsKey(entries.snapshotId(entry, manifest.listed())));
    return added;
  }

  private void narrowByPartition(IndexedManifest manifest, long[] rows) {
    if (!filterOf(manifest.manifest()).usesPartitions()) {
      scan.condition().narrow(rows, (leaf, undecided) -> {});
      return;
    }
    long[] possible = partitionsOf(manifest).possible();
    Entries entries = manifest.entries();
    Bits.retain(rows, entry -> Bits.get(possible, entries.partition(entry)));
  }

  private void narrowByStats(IndexedManifest manifest, long[] rows) {
    if (scan.filter() != null) {
      narrowByStats(manifest, scan.filter(), rows);
    }
  }

  /** Removes from a set the entries whose statistics rule out a part of the filter. */
  void narrowByStats(IndexedManifest manifest, Condition filter, long[] rows) {
    long[] uncounted = rows.clone();
    Bits.and(uncounted, manifest.entries().uncounted());
    Bits.andNot(rows, manifest.entries().empty());
    filter.narrow(
        rows,
        (leaf, undecided) ->
            narrowByBounds(
                leaf, manifest.bounds(leaf.term().fieldId(), leaf.term().reading()), undecided));
    Bits.or(rows, uncounted);
  }

  void narrowByBounds(Leaf leaf, Bounds bounds, long[] rows) {
    StatsPruning.narrow(leaf, asIceberg, bounds, rows);
  }
}
