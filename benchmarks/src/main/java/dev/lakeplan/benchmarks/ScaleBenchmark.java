package dev.lakeplan.benchmarks;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalLong;

/** A million files beside ten million, with four columns. */
final class ScaleBenchmark {
  private static final String HEAP = "2g";

  private record Size(Map<String, Samples> cases, OptionalLong residentBytes) {}

  private ScaleBenchmark() {}

  static void run(Bench bench) {
    SyntheticTable smaller = bench.table(Shape.NARROW);
    SyntheticTable larger = bench.table(Shape.TEN_MILLION);
    Size small = measure(bench, smaller);
    Size large = measure(bench, larger);
    Report.start(
        "Scale, with -Xmx" + HEAP, "Case", smaller.describe(), larger.describe(), "Growth");
    small
        .cases()
        .forEach(
            (label, samples) -> {
              Samples other = requireNonNull(large.cases().get(label));
              Report.row(
                  label, Report.time(samples), Report.time(other), Report.ratio(other, samples));
            });
    Report.row(
        "Peak resident memory",
        Report.megabytes(small.residentBytes()),
        Report.megabytes(large.residentBytes()),
        "");
  }

  /** Iceberg plans each case once, only to check the files. */
  private static Size measure(Bench bench, SyntheticTable table) {
    Map<String, Samples> cases = new LinkedHashMap<>();
    cases.put("One value: empty index", bench.firstPlan(table, Query.ONE_FILE, HEAP, false));
    try (ChildProcess server = bench.lakeplan(HEAP)) {
      Planner planner = new HttpPlanner(server.url(), table.name());
      for (Query query : Query.values()) {
        Samples check =
            Samples.take(
                1,
                round -> new IcebergPlanner(table.load()).timed(query.draw(table.shape(), round)));
        cases.put(query.label, bench.indexedAndWarm(planner, table, query).agreeingWith(check));
      }
      return new Size(cases, server.peakResidentBytes());
    }
  }
}
