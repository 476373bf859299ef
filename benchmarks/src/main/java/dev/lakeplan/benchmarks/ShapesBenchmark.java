package dev.lakeplan.benchmarks;

import dev.lakeplan.benchmarks.Bench.FirstPlans;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The other shapes that real tables take. */
final class ShapesBenchmark {
  private static final String HEAP = PlanningBenchmark.HEAP;

  private ShapesBenchmark() {}

  static void run(Bench bench) {
    for (Shape shape : List.of(Shape.TINY_MANIFESTS, Shape.WIDE, Shape.VECTORS)) {
      besideIceberg(bench, bench.table(shape));
    }
    costOfVectors(bench);
  }

  private static void besideIceberg(Bench bench, SyntheticTable table) {
    Report.start(
        "Shape '" + table.shape().label() + "': " + table.describe(),
        "Case",
        "Files",
        "Iceberg, first plan",
        "Lakeplan, empty index",
        "Faster by",
        "Lakeplan, warm");
    for (Query query : List.of(Query.ONE_PARTITION, Query.ONE_FILE, Query.EVERY_FILE)) {
      FirstPlans first = bench.firstPlans(table, query, HEAP);
      Samples peer = first.iceberg();
      Samples cold = first.lakeplan().agreeingWith(peer);
      try (ChildProcess server = bench.lakeplan(HEAP)) {
        Planner planner = new HttpPlanner(server.url(), table.name());
        Samples warm = bench.indexedAndWarm(planner, table, query).agreeingWith(peer);
        Report.row(
            query.label,
            Report.count(cold.files()),
            Report.time(peer),
            Report.time(cold),
            Report.ratio(peer, cold),
            Report.time(warm));
      }
    }
  }

  private static void costOfVectors(Bench bench) {
    List<SyntheticTable> tables = List.of(bench.table(Shape.STANDARD), bench.table(Shape.VECTORS));
    Report.start(
        "The cost of deletion vectors on 10% of the files", "Case", "Without", "With", "Slower by");
    row(
        "One value: empty index",
        tables.stream().map(table -> bench.firstPlan(table, Query.ONE_FILE, HEAP, false)).toList());
    List<Map<Query, Samples>> warm = tables.stream().map(table -> allWarm(bench, table)).toList();
    for (Query query : Query.values()) {
      row(query.label, warm.stream().map(cases -> cases.get(query)).toList());
    }
  }

  private static Map<Query, Samples> allWarm(Bench bench, SyntheticTable table) {
    try (ChildProcess server = bench.lakeplan(HEAP)) {
      Planner planner = new HttpPlanner(server.url(), table.name());
      return Stream.of(Query.values())
          .collect(
              Collectors.toMap(
                  query -> query, query -> bench.indexedAndWarm(planner, table, query)));
    }
  }

  private static void row(String label, List<Samples> pair) {
    Report.row(
        label,
        Report.time(pair.get(0)),
        Report.time(pair.get(1)),
        Report.ratio(pair.get(1), pair.get(0)));
  }
}
