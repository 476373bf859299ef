package dev.lakeplan.benchmarks;

import java.io.IOException;
import java.sql.SQLException;

/** Warm plans beside a peer that keeps an index too. */
final class DuckDbBenchmark {
  private DuckDbBenchmark() {}

  static void run(Bench bench) {
    SyntheticTable table = bench.table(Shape.STANDARD);
    Report.start(
        "Beside DuckDB: " + table.describe(),
        "Case",
        "Lakeplan",
        "DuckDB's query",
        "Faster by",
        "With its rows read",
        "Faster by");
    try (DuckDbPlanner duck = new DuckDbPlanner(table.load());
        ChildProcess server = bench.lakeplan(PlanningBenchmark.HEAP)) {
      for (Query query : Query.values()) {
        Samples ours =
            bench.indexedAndWarm(new HttpPlanner(server.url(), table.name()), table, query);
        Samples alone =
            bench.warm(filter -> duck.timed(filter).query(), table, query).agreeingWith(ours);
        Samples read = bench.warm(filter -> duck.timed(filter).read(), table, query);
        Report.row(
            query.label,
            Report.time(ours),
            Report.time(alone),
            Report.ratio(alone, ours),
            Report.time(read),
            Report.ratio(read, ours));
      }
    } catch (SQLException | IOException e) {
      throw new IllegalStateException("The DuckDB benchmark failed", e);
    }
  }
}
