package dev.lakeplan.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.lakeplan.benchmarks.Bench.FirstPlans;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.iceberg.rest.RESTCatalog;

/** The headline cases, on a million files. */
final class PlanningBenchmark {
  static final String HEAP = "512m";

  private static final Map<Query, String> TARGETS =
      Map.of(
          Query.ONE_PARTITION,
          "10x",
          Query.ONE_FILE,
          "1,000x",
          Query.SCATTERED,
          "500x",
          Query.EVERY_FILE,
          "10x");

  private PlanningBenchmark() {}

  static void run(Bench bench) {
    SyntheticTable table = bench.table(Shape.STANDARD);
    Report.start(
        "Planning: " + table.describe(),
        "Case",
        "Files",
        "Peer",
        "Lakeplan",
        "Faster by",
        "Target",
        "Through the Java client");
    FirstPlans first = bench.firstPlans(table, Query.ONE_FILE, HEAP);
    row("One value: first ever, empty index", first.iceberg(), first.lakeplan(), "3x", "");
    Samples finishing = Samples.take(bench.rounds(), round -> finishIndex(bench, table, round));
    row(
        "One value: after a restart, index on disk",
        first.iceberg(),
        bench.firstPlan(table, Query.ONE_FILE, HEAP, true),
        "30x",
        "");
    try (ChildProcess server = bench.lakeplan(HEAP);
        RESTCatalog client = IcebergPlanner.client(server.url())) {
      for (Query query : Query.values()) {
        Samples peer =
            query == Query.EVERY_FILE
                ? referenceServer(bench, table)
                : bench.warm(new IcebergPlanner(table.load()), table, query);
        Samples ours =
            bench.indexedAndWarm(new HttpPlanner(server.url(), table.name()), table, query);
        Samples throughClient =
            bench
                .warm(IcebergPlanner.through(client, table.name()), table, query)
                .agreeingWith(peer);
        row(
            query.label,
            peer,
            ours,
            requireNonNull(TARGETS.get(query)),
            Report.time(throughClient));
      }
      Report.note(
          "With -Xmx%s: start-up %s, peak resident memory %s, index on disk %s. After a first plan, the index was whole in %s."
              .formatted(
                  HEAP,
                  Report.time(server.startUpNanos()),
                  Report.megabytes(server.peakResidentBytes()),
                  Report.megabytes(OptionalLong.of(bench.indexBytes())),
                  Report.time(finishing)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Leaves a whole index on disk, and times the part of its making that follows the first plan. */
  private static Timed finishIndex(Bench bench, SyntheticTable table, int round) {
    bench.dropIndex();
    try (ChildProcess server = bench.lakeplan(HEAP)) {
      Timed plan =
          new HttpPlanner(server.url(), table.name())
              .timed(Query.ONE_FILE.draw(table.shape(), round));
      return new Timed(bench.awaitWholeIndex(), plan.answer());
    }
  }

  private static Samples referenceServer(Bench bench, SyntheticTable table) {
    try (ChildProcess server = bench.peer(ReferenceServer.class)) {
      return bench.warm(new HttpPlanner(server.url(), table.name()), table, Query.EVERY_FILE);
    }
  }

  private static void row(
      String label, Samples peer, Samples ours, String target, String throughClient) {
    Report.row(
        label,
        Report.count(ours.files()),
        Report.time(peer),
        Report.time(ours),
        Report.ratio(peer, ours.agreeingWith(peer)),
        target,
        throughClient);
  }
}
