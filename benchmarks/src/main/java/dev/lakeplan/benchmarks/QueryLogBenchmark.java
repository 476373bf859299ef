package dev.lakeplan.benchmarks;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** What the query log costs a plan. Two servers, one of them without it, answer in turns. */
final class QueryLogBenchmark {

  private static final Duration WARM_UP = Duration.ofSeconds(8);
  private static final Duration MEASURED = Duration.ofSeconds(4);
  private static final List<Query> QUERIES =
      List.of(Query.SCATTERED, Query.ONE_FILE, Query.ONE_PARTITION);

  private QueryLogBenchmark() {}

  /** Each round has new servers, since two JVMs never compile the same code quite alike. */
  static void run(Bench bench) {
    SyntheticTable table = bench.table(Shape.STANDARD);
    Map<Query, List<List<Samples>>> rounds = new EnumMap<>(Query.class);
    for (int round = 0; round < bench.rounds(); round++) {
      try (ChildProcess off = serve(bench, false);
          ChildProcess on = serve(bench, true)) {
        List<Planner> planners =
            List.of(
                new HttpPlanner(off.url(), table.name()), new HttpPlanner(on.url(), table.name()));
        for (Query query : QUERIES) {
          inTurns(planners, table.shape(), query, WARM_UP);
          rounds
              .computeIfAbsent(query, unused -> new ArrayList<>())
              .add(inTurns(planners, table.shape(), query, MEASURED));
        }
      }
    }
    Report.start("The query log's cost", "Case", "Without", "With", "Ratio", "In each round");
    rounds.forEach(
        (query, pairs) -> {
          pairs.sort(Comparator.comparingDouble(QueryLogBenchmark::ratioOf));
          List<Samples> middle = pairs.get(pairs.size() / 2);
          Report.row(
              query.label,
              Report.time(middle.get(0)),
              Report.time(middle.get(1)),
              Report.ratio(middle.get(1), middle.get(0)),
              pairs.stream()
                  .map(pair -> Report.ratio(pair.get(1), pair.get(0)))
                  .collect(Collectors.joining(", ")));
        });
  }

  private static double ratioOf(List<Samples> pair) {
    return (double) pair.get(1).median() / pair.get(0).median();
  }

  private static ChildProcess serve(Bench bench, boolean log) {
    return bench.lakeplan(
        PlanningBenchmark.HEAP,
        "--warehouse",
        bench.warehouseFolder().toString(),
        "--query-log=" + log);
  }

  private static List<Samples> inTurns(
      List<Planner> planners, Shape shape, Query query, Duration time) {
    List<List<Timed>> taken = List.of(new ArrayList<>(), new ArrayList<>());
    long end = System.nanoTime() + time.toNanos();
    for (int i = 0; System.nanoTime() - end < 0; i++) {
      for (int turn = i; turn < i + 2; turn++) {
        taken.get(turn % 2).add(planners.get(turn % 2).timed(query.draw(shape, i)));
      }
    }
    Samples without = new Samples(taken.get(0));
    return List.of(without, new Samples(taken.get(1)).agreeingWith(without));
  }
}
