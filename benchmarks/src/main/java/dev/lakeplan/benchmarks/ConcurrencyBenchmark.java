package dev.lakeplan.benchmarks;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** Many clients at once, each sending its next query as soon as it has an answer. */
final class ConcurrencyBenchmark {
  private static final int CLIENTS = 64;
  private static final int QUERIES_PER_KIND = 100;
  private static final Duration DURATION = Duration.ofSeconds(10);
  private static final List<Query> KINDS =
      List.of(Query.ONE_PARTITION, Query.ONE_FILE, Query.SCATTERED);

  private record Result(Query kind, Timed timed) {}

  private ConcurrencyBenchmark() {}

  static void run(Bench bench) {
    System.setProperty("http.maxConnections", Integer.toString(CLIENTS));
    SyntheticTable table = bench.table(Shape.STANDARD);
    try (ChildProcess server = bench.lakeplan(PlanningBenchmark.HEAP)) {
      Planner planner = new HttpPlanner(server.url(), table.name());
      Map<Query, Samples> alone = new EnumMap<>(Query.class);
      for (Query kind : KINDS) {
        Samples check =
            Samples.take(
                1,
                round -> new IcebergPlanner(table.load()).timed(kind.draw(table.shape(), round)));
        bench.indexedAndWarm(planner, table, kind).agreeingWith(check);
        alone.put(
            kind,
            Samples.take(
                QUERIES_PER_KIND, round -> planner.timed(kind.draw(table.shape(), round))));
      }
      List<Result> results =
          Clients.together(
                  CLIENTS, client -> queryUntilTheEnd(client, planner, table.shape(), alone))
              .stream()
              .flatMap(List::stream)
              .toList();
      Report.start(
          CLIENTS + " concurrent clients for " + DURATION.toSeconds() + " s",
          "Case",
          "Plans",
          "p50",
          "p99",
          "p50 of a client alone");
      for (Query kind : KINDS) {
        Samples samples =
            new Samples(
                results.stream()
                    .filter(result -> result.kind() == kind)
                    .map(Result::timed)
                    .toList());
        Report.row(
            kind.label,
            Report.count(samples.rounds().size()),
            Report.time(samples),
            Report.time(samples.percentile(0.99)),
            Report.time(requireNonNull(alone.get(kind))));
      }
      Report.note(
          "Every plan equalled that of a client alone. Peak resident memory: "
              + Report.megabytes(server.peakResidentBytes())
              + ".");
    }
  }

  private static List<Result> queryUntilTheEnd(
      int client, Planner planner, Shape shape, Map<Query, Samples> alone) {
    SplittableRandom random = new SplittableRandom(client);
    List<Result> results = new ArrayList<>();
    long start = System.nanoTime();
    while (System.nanoTime() - start < DURATION.toNanos()) {
      Query kind = KINDS.get(random.nextInt(KINDS.size()));
      int round = random.nextInt(QUERIES_PER_KIND);
      Timed timed = planner.timed(kind.draw(shape, round));
      if (!timed.answer().equals(requireNonNull(alone.get(kind)).rounds().get(round).answer())) {
        throw new IllegalStateException("Under load, the plan differs: " + kind.draw(shape, round));
      }
      results.add(new Result(kind, timed));
    }
    return results;
  }
}
