package dev.lakeplan.planner.core.internal.scan;

import dev.lakeplan.planner.PruningReport;
import dev.lakeplan.planner.PruningReport.Amount;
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
  private static final Amount NOTHING = new Amount(0, 0, 0);

  private PruningFunnel() {}

  /** Explains a scan. */
  public static PruningReport of(ManifestIndex index, Selection selection) {
    Scan scan = selection.scan();
    List<Stage> stages = selection.stages();
    List<Amount> left = new ArrayList<>(Collections.nCopies(stages.size() + 1, NOTHING));
    index
        .map(
            new ScanManifests(index, scan).all().data().manifests(),
            scan,
            manifest -> leftAfterEachStage(selection, manifest))
        .forEachRemaining(
            amounts ->
                IntStream.range(0, amounts.size())
                    .forEach(i -> left.set(i, plus(left.get(i), 1, amounts.get(i)))));
    List<PruningReport.Stage> removed = new ArrayList<>();
    for (int i = 0; i < stages.size(); i++) {
      removed.add(
          new PruningReport.Stage(stages.get(i).name(), plus(left.get(i), -1, left.get(i + 1))));
    }
    return new PruningReport(left.get(0), removed, left.get(stages.size()));
  }

  /** All of a manifest's files, and then what each stage leaves, until one drops the manifest. */
  private static List<Amount> leftAfterEachStage(Selection selection, IndexedManifest manifest) {
    long[] entries = selection.candidates(manifest);
    Amount amount = weigh(manifest, entries);
    List<Amount> left = new ArrayList<>(List.of(amount));
    for (Stage stage : selection.stages()) {
      if (!stage.byList().test(manifest.manifest()) || !stage.byColumnRanges().test(manifest)) {
        break;
      }
      stage.byEntry().accept(manifest, entries);
      amount = Bits.count(entries) == amount.files() ? amount : weigh(manifest, entries);
      left.add(amount);
    }
    return left;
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
