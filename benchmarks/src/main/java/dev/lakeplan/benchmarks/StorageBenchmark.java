package dev.lakeplan.benchmarks;

import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.ExpressionParser;

/** Plans on an object store whose every request is slow. */
final class StorageBenchmark {
  private StorageBenchmark() {}

  static void run(Bench bench) {
    try (SlowStore store = new SlowStore(bench.folder())) {
      Report.start(
          "One value, on S3 with " + SlowStore.DELAY.toMillis() + " ms added to each request",
          "Table",
          "Iceberg, first plan",
          "Empty index",
          "Faster by",
          "Requests",
          "Warm",
          "Requests when warm");
      for (Shape shape : List.of(Shape.SMALL_COMMITS, Shape.STANDARD)) {
        measure(bench, store, SyntheticTable.in(store.warehouse(), bench.sized(shape)));
      }
    } catch (Exception e) {
      throw new IllegalStateException("The storage benchmark failed", e);
    }
  }

  private static void measure(Bench bench, SlowStore store, SyntheticTable table) {
    List<Timed> iceberg = new ArrayList<>();
    List<Timed> cold = new ArrayList<>();
    List<Timed> warm = new ArrayList<>();
    long coldRequests = 0;
    long warmRequests = 0;
    // The first round warms the store itself, and is dropped.
    for (int round = 0; round <= bench.rounds(); round++) {
      Expression filter = Query.ONE_FILE.draw(table.shape(), round);
      try (ChildProcess jvm =
          bench.peer(
              FirstPlanOnS3.class,
              store.endpoint().toString(),
              TableUtil.metadataFileLocation(table.load()),
              ExpressionParser.toJson(filter))) {
        iceberg.add(FirstPlan.parse(jvm.nextLine()));
      }
      bench.dropIndex();
      try (ChildProcess server =
          bench.lakeplan(PlanningBenchmark.HEAP, "--config", store.configFile().toString())) {
        Planner planner = new HttpPlanner(server.url(), table.name());
        long before = store.requests();
        cold.add(planner.timed(filter));
        coldRequests = store.requests() - before;
        bench.awaitWholeIndex(); // The query log is written meanwhile.
        before = store.requests();
        warm.add(planner.timed(Query.ONE_FILE.draw(table.shape(), -1 - round)));
        warmRequests += store.requests() - before;
      }
    }
    Samples peer = afterFirst(iceberg);
    Samples ours = afterFirst(cold).agreeingWith(peer);
    Report.row(
        table.describe(),
        Report.time(peer),
        Report.time(ours),
        Report.ratio(peer, ours),
        coldRequests,
        Report.time(afterFirst(warm)),
        warmRequests);
  }

  private static Samples afterFirst(List<Timed> rounds) {
    return new Samples(rounds.subList(1, rounds.size()));
  }
}
