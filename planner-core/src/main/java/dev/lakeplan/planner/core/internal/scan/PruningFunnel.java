package dev.lakeplan.planner.core.internal.scan;

import dev.lakeplan.planner.PruningReport;
import dev.lakeplan.planner.PruningReport.Amount;
import dev.lakeplan.planner.PruningReport.Stage;
import dev.lakeplan.planner.ShardPruner;
import dev.lakeplan.planner.core.internal.column.Bits;
import dev.lakeplan.planner.core.internal.index.FileRow;
import dev.lakeplan.planner.core.internal.index.IndexedManifest;
import dev.lakeplan.planner.core.internal.index.ManifestIndex;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/** Runs the stages of a {@link Selection} one by one, and weighs what each leaves. */
public final class PruningFunnel {
  private static final List<String> STAGES =
      List.of(
          "manifest partition ranges",
          "manifest column ranges",
          "file partition values",
          "file column statistics",
          "shard specs");

  private static final Amount NOTHING = new Amount(0, 0, 0);

  private PruningFunnel() {}

  /** Explains a scan. */
  public static PruningReport of(ManifestIndex index, ShardPruner shards, Scan scan) {
    Selection selection = new Selection(scan, shards);
    List<Amount> left = new ArrayList<>(Collections.nCopies(STAGES.size() + 1, NOTHING));
    index
        .map(
            new ScanManifests(index, scan).all().data().manifests(),
            scan.io(),
            manifest -> leftAfterEachStage(selection, manifest))
        .forEachRemaining(
            amounts ->
                IntStream.range(0, amounts.size())
                    .forEach(i -> left.set(i, plus(left.get(i), 1, amounts.get(i)))));
    List<Stage> stages =
        IntStream.range(0, STAGES.size() - (selection.prunesShards() ? 0 : 1))
            .mapToObj(i -> new Stage(STAGES.get(i), plus(left.get(i), -1, left.get(i + 1))))
            .toList();
    return new PruningReport(left.get(0), stages, left.get(STAGES.size()));
  }

  private static List<Amount> leftAfterEachStage(Selection selection, IndexedManifest manifest) {
    long[] entries = selection.candidates(manifest);
    Amount all = weigh(manifest, entries);
    if (!selection.partitionRangesMayMatch(manifest.manifest())) {
      return List.of(all);
    }
    if (!selection.columnRangesMayMatch(manifest)) {
      return List.of(all, all);
    }
    selection.narrowByPartition(manifest, entries);
    Amount byPartition = weigh(manifest, entries);
    selection.narrowByStats(manifest, entries);
    Amount byStats = weigh(manifest, entries);
    selection.narrowByShard(manifest, entries);
    return List.of(all, all, all, byPartition, byStats, weigh(manifest, entries));
  }

  private static Amount weigh(IndexedManifest manifest, long[] entries) {
    FileRow row = new FileRow();
    int[] rows = Bits.rows(entries);
    return new Amount(
        Math.min(1, rows.length),
        rows.length,
        Arrays.stream(rows).mapToLong(entry -> manifest.file(entry, row).fileSize()).sum());
  }

  private static Amount plus(Amount left, int sign, Amount right) {
    return new Amount(
        left.manifests() + sign * right.manifests(),
        left.files() + sign * right.files(),
        left.bytes() + sign * right.bytes());
  }
}
