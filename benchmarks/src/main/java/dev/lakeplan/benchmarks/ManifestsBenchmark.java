package dev.lakeplan.benchmarks;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.ManifestEvaluator;

/** Rewrites the million-file table's manifests by bucket. */
final class ManifestsBenchmark {
  private ManifestsBenchmark() {}

  private record Outcome(Samples samples, String layout) {}

  static void run(Bench bench) {
    SyntheticTable table = bench.table(Shape.STANDARD);
    Report.start(
        "Rewriting manifests by bucket: " + table.describe(),
        "Rewriter",
        "Time",
        "Lakeplan is faster by",
        "Manifests",
        "Size",
        "Opened for the worst bucket");
    Outcome ours =
        measure(
            bench,
            table,
            copy ->
                bench.timeCommand(
                    PlanningBenchmark.HEAP,
                    "compact-manifests",
                    copy.name().toString(),
                    "--order",
                    "bucket-first"));
    row("Lakeplan, -Xmx" + PlanningBenchmark.HEAP, ours, ours);
    row(
        "Iceberg's rewriteManifests()",
        measure(bench, table, ManifestsBenchmark::clusterByBucket),
        ours);
    String call =
        "CALL lakeplan.system.rewrite_manifests(table => '%s', sort_by => array('user_id_bucket', 'ts_day'))";
    row(
        "Spark's rewrite_manifests",
        measure(bench, table, copy -> bench.timeSpark(call.replace("%s", copy.name().toString()))),
        ours);
  }

  private static long clusterByBucket(SyntheticTable table) {
    long start = System.nanoTime();
    table
        .load()
        .rewriteManifests()
        .clusterBy(file -> file.partition().get(1, Integer.class))
        .commit();
    return System.nanoTime() - start;
  }

  /** Each round rewrites a fresh copy. Iceberg then plans it, so that lost files would show. */
  private static Outcome measure(
      Bench bench, SyntheticTable table, ToLongFunction<SyntheticTable> rewriter) {
    List<Timed> rounds = new ArrayList<>();
    String layout = "";
    for (int round = 0; round < bench.rounds(); round++) {
      SyntheticTable copy = table.scratchCopy();
      long nanos = rewriter.applyAsLong(copy);
      rounds.add(
          new Timed(
              nanos, new IcebergPlanner(copy.load()).timed(Expressions.alwaysTrue()).answer()));
      layout = layoutOf(copy.load());
      Set<Path> original = Set.copyOf(table.manifestFiles());
      copy.manifestFiles().stream()
          .filter(file -> !original.contains(file))
          .forEach(file -> file.toFile().delete());
    }
    return new Outcome(new Samples(rounds), layout);
  }

  private static String layoutOf(Table table) {
    List<ManifestFile> manifests = table.currentSnapshot().dataManifests(table.io());
    long opened =
        IntStream.range(0, SyntheticFiles.BUCKETS)
            .mapToObj(
                bucket ->
                    ManifestEvaluator.forPartitionFilter(
                        Expressions.equal("user_id_bucket", bucket), table.spec(), true))
            .mapToLong(reader -> manifests.stream().filter(reader::eval).count())
            .max()
            .orElseThrow();
    return String.format(
        Locale.ROOT,
        "%d | %s | %.1f%%",
        manifests.size(),
        Report.megabytes(OptionalLong.of(manifests.stream().mapToLong(ManifestFile::length).sum())),
        100.0 * opened / manifests.size());
  }

  private static void row(String label, Outcome theirs, Outcome ours) {
    Report.row(
        label,
        Report.time(theirs.samples()),
        Report.ratio(theirs.samples(), ours.samples().agreeingWith(theirs.samples())),
        theirs.layout());
  }
}
