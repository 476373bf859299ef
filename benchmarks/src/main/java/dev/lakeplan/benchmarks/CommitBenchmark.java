package dev.lakeplan.benchmarks;

import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.expressions.Expression;

/**
 * The first plan after a commit by another process, so the server has seen neither the new metadata
 * nor the manifest. A restarted server has not compiled the code that reads them, so its first
 * commits are reported apart from later ones.
 */
final class CommitBenchmark {
  private static final int SETTLING_COMMITS = 30;

  private final Bench bench;
  private final SyntheticTable table;
  private final Planner lakeplan;
  private int commits;

  private CommitBenchmark(Bench bench, SyntheticTable table, Planner lakeplan) {
    this.bench = bench;
    this.table = table;
    this.lakeplan = lakeplan;
  }

  static void run(Bench bench) {
    SyntheticTable table = bench.table(Shape.STANDARD).scratchCopy();
    try (ChildProcess server = bench.lakeplan(PlanningBenchmark.HEAP)) {
      bench.indexedAndWarm(new HttpPlanner(server.url(), table.name()), table, Query.ONE_FILE);
    }
    bench.warm(new IcebergPlanner(table.load()), table, Query.ONE_FILE);
    try (ChildProcess server = bench.lakeplan(PlanningBenchmark.HEAP)) {
      new CommitBenchmark(bench, table, new HttpPlanner(server.url(), table.name())).report();
    }
  }

  private void report() {
    bench.indexedAndWarm(lakeplan, table, Query.ONE_FILE);
    Report.start(
        "One value, right after a commit", "Case", "Peer", "Lakeplan", "Faster by", "Target");
    row("The first commits after a restart");
    for (int i = 0; i < SETTLING_COMMITS; i++) {
      lakeplan.timed(commitAndDraw());
    }
    row("After " + SETTLING_COMMITS + " more commits");
  }

  private void row(String label) {
    List<Timed> icebergRounds = new ArrayList<>();
    List<Timed> ourRounds = new ArrayList<>();
    for (int round = 0; round < bench.rounds(); round++) {
      Expression filter = commitAndDraw();
      ourRounds.add(lakeplan.timed(filter));
      icebergRounds.add(new IcebergPlanner(table.load()).timed(filter));
    }
    Samples peer = new Samples(icebergRounds);
    Samples ours = new Samples(ourRounds).agreeingWith(peer);
    Report.row(label, Report.time(peer), Report.time(ours), Report.ratio(peer, ours), "100x");
  }

  /** Commits a day's files, and draws literals that no warm round has used. */
  private Expression commitAndDraw() {
    table.appendLaterDay(commits);
    return Query.ONE_FILE.draw(table.shape(), 1_000 + commits++);
  }
}
