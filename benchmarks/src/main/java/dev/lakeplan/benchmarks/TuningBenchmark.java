package dev.lakeplan.benchmarks;

import dev.lakeplan.batch.ByteSizes;
import dev.lakeplan.batch.Progress;
import dev.lakeplan.batch.Workspace;
import dev.lakeplan.format.FormatTable;
import dev.lakeplan.format.iceberg.IcebergFormat;
import dev.lakeplan.planner.ScanPlanner;
import dev.lakeplan.planner.ScanRequest;
import dev.lakeplan.planner.core.ColumnarPlanner;
import dev.lakeplan.planner.core.PlannerConfig;
import dev.lakeplan.planner.internal.ScanFacts;
import dev.lakeplan.querylog.internal.ObservedScan;
import dev.lakeplan.querylog.internal.QueryRecorder;
import dev.lakeplan.shards.ShardSchemes;
import dev.lakeplan.shards.iceberg.ShardedFiles;
import dev.lakeplan.upkeep.JobRecord;
import dev.lakeplan.upkeep.Upkeep;
import dev.lakeplan.upkeep.UpkeepPolicy;
import dev.lakeplan.upkeep.internal.Toolkit;
import dev.lakeplan.valueindex.ValueIndex;
import io.trino.tpch.TpchTable;
import java.time.Clock;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;

/** What tuning does for a mix of look-ups and range queries in Spark, with no command given. */
final class TuningBenchmark {

  private static final String PLAIN = "tpch_plain";
  private static final String TUNED = "tpch_tuned";
  private static final List<TpchTable<?>> TABLES = List.of(TpchTable.LINE_ITEM, TpchTable.ORDERS);
  private static final Duration PATIENCE = Duration.ofMinutes(10);

  private static final Duration PAUSE = Duration.ofSeconds(20);

  private record Statement(String table, String select, String filter, String rest) {

    String sql(String namespace) {
      return "SELECT %s FROM %s.%s WHERE %s %s".formatted(select, namespace, table, filter, rest);
    }
  }

  private final Bench bench;
  private final ScanPlanner planner;
  private final IcebergFormat iceberg;

  private TuningBenchmark(Bench bench, ScanPlanner planner) {
    this.bench = bench;
    this.planner = planner;
    this.iceberg = new IcebergFormat(planner, new ShardedFiles(new ShardSchemes()));
  }

  /** Twenty queries of each table: twelve look-ups, and eight for one month. */
  private static List<Statement> mix(int round) {
    SplittableRandom random = new SplittableRandom(round);
    List<Statement> mix = new ArrayList<>();
    for (int i = 0; i < 12; i++) {
      long order = TpchTables.orderKey(random.nextInt(1, TpchTables.ORDERS));
      mix.add(new Statement("lineitem", "*", "l_orderkey = " + order, ""));
      // Every third customer has no orders.
      long customer = random.nextInt(TpchTables.CUSTOMERS / 3) * 3L + 1;
      mix.add(
          new Statement(
              "orders", "*", i < 8 ? "o_orderkey = " + order : "o_custkey = " + customer, ""));
      LocalDate first = LocalDate.of(1992, 6, 1).plusMonths(random.nextInt(72));
      String month = "%1$s >= '" + first + "' AND %1$s < '" + first.plusMonths(1) + "'";
      if (i < 8) {
        mix.add(
            new Statement(
                "lineitem",
                "sum(l_extendedprice * (1 - l_discount))",
                month.replace("%1$s", "l_shipdate"),
                ""));
        mix.add(
            new Statement(
                "orders",
                "o_orderpriority, count(*), sum(o_totalprice)",
                month.replace("%1$s", "o_orderdate"),
                "GROUP BY 1"));
      }
    }
    return mix;
  }

  static void run(Bench bench) {
    try (ScanPlanner planner =
        new ColumnarPlanner(PlannerConfig.defaults().withStage(ValueIndex.stage()))) {
      TuningBenchmark suite = new TuningBenchmark(bench, planner);
      try (ChildProcess server = bench.lakeplan("2g");
          SparkPeer spark =
              bench.spark(
                  Map.of(
                      "lake",
                      Map.of(
                          "catalog-impl", "dev.lakeplan.catalog.LakeplanCatalog",
                          "lakeplan.delegate", "rest",
                          "lakeplan.fallback", "false",
                          "uri", server.url())))) {
        spark.run("USE lake");
        TABLES.forEach(table -> TpchTables.load(bench, spark, table, PLAIN, TUNED));
        suite.letItTune(spark);
        suite.compare(spark);
      }
      suite.simulateAnHour();
    }
  }

  private FormatTable open(TpchTable<?> table) {
    return iceberg.open(bench.warehouse(), TableIdentifier.of(TUNED, table.getTableName()));
  }

  private static Timed runMix(SparkPeer spark, String namespace, int round) {
    return mix(round).stream()
        .map(statement -> spark.run(statement.sql(namespace)))
        .reduce((a, b) -> new Timed(a.nanos() + b.nanos(), a.answer().plus(b.answer())))
        .orElseThrow();
  }

  /** Runs the mix again and again, with pauses, until no advice is left. */
  private void letItTune(SparkPeer spark) {
    TABLES.forEach(
        table ->
            spark.run(
                "ALTER TABLE %s.%s SET TBLPROPERTIES ('lakeplan.upkeep.tune' = 'true')"
                    .formatted(TUNED, table.getTableName())));
    long start = System.nanoTime();
    Upkeep upkeep = new Upkeep(UpkeepPolicy.defaults(), Workspace.defaults());
    int mixes = 0;
    do {
      if (System.nanoTime() - start > PATIENCE.toNanos()) {
        throw new IllegalStateException("The tables were not tuned within " + PATIENCE);
      }
      mixes++;
      runMix(spark, TUNED, -mixes);
      LockSupport.parkNanos(PAUSE.toNanos());
    } while (!TABLES.stream().allMatch(table -> isSettled(upkeep, open(table))));
    Report.note(
        "Both tables were tuned after %s and %d runs of the mix."
            .formatted(Report.time(System.nanoTime() - start), mixes));
    for (TpchTable<?> table : TABLES) {
      upkeep
          .status(open(table), 10)
          .jobs()
          .forEach(job -> Report.note(table.getTableName() + ": " + job.result()));
      // Spark keeps the handle of a table that it goes on using.
      spark.run("REFRESH TABLE %s.%s".formatted(TUNED, table.getTableName()));
    }
  }

  private static boolean isSettled(Upkeep upkeep, FormatTable table) {
    return upkeep.status(table, 10).jobs().stream().allMatch(job -> job.finishedMs() != null)
        && upkeep.queries(table).advice().isEmpty();
  }

  private void compare(SparkPeer spark) {
    runMix(spark, TUNED, 0);
    List<Timed> plain = new ArrayList<>();
    List<Timed> tuned = new ArrayList<>();
    for (int round = 1; round <= bench.rounds(); round++) {
      plain.add(runMix(spark, PLAIN, round));
      tuned.add(runMix(spark, TUNED, round));
    }
    Samples before = new Samples(plain);
    Samples after = new Samples(tuned).agreeingWith(before);
    Report.start(
        "A mix of 40 queries on TPC-H in random order", "Measure", "As loaded", "Tuned", "Gain");
    Report.row(
        "Time in Spark", Report.time(before), Report.time(after), Report.ratio(before, after));
    Samples bytesBefore = bytesPlanned(PLAIN);
    Samples bytesAfter = bytesPlanned(TUNED);
    Report.row(
        "Bytes planned",
        ByteSizes.format(bytesBefore.median()),
        ByteSizes.format(bytesAfter.median()),
        Report.ratio(bytesBefore, bytesAfter));
  }

  private Samples bytesPlanned(String namespace) {
    return Samples.take(
        bench.rounds(),
        round ->
            new Timed(
                mix(round).stream()
                    .mapToLong(
                        statement ->
                            planner
                                .explain(
                                    bench
                                        .warehouse()
                                        .current(TableIdentifier.of(namespace, statement.table())),
                                    ScanRequest.where(statement.filter()))
                                .planned()
                                .bytes())
                    .sum(),
                Answer.EMPTY));
  }

  /** Plans the mix and runs a round of upkeep for each half minute, by a clock that runs ahead. */
  private void simulateAnHour() {
    long rewritten = 0;
    for (int step = 1; step <= 120; step++) {
      Clock clock = Clock.offset(Clock.systemUTC(), Duration.ofSeconds(30L * step));
      Toolkit toolkit = Toolkit.local(UpkeepPolicy.defaults(), Workspace.defaults(), clock);
      try (QueryRecorder log = toolkit.queries()) {
        for (Statement statement : mix(step)) {
          Table table = bench.warehouse().current(TableIdentifier.of(TUNED, statement.table()));
          TableMetadata metadata = ((HasTableOperations) table).operations().current();
          ScanFacts facts =
              ((ScanFacts.Source) planner.plan(table, ScanRequest.where(statement.filter())))
                  .facts();
          log.record(
              metadata,
              table.io(),
              ObservedScan.planned(metadata, facts, 0, "mix", clock.millis()));
        }
      }
      for (TpchTable<?> table : TABLES) {
        for (JobRecord job : new Upkeep(toolkit).run(open(table), Progress.NONE).jobs()) {
          Report.note(
              table.getTableName() + ": " + Objects.requireNonNullElse(job.error(), job.result()));
          rewritten += job.writtenBytes();
        }
      }
    }
    Report.note("A further hour of the mix has rewritten " + ByteSizes.format(rewritten) + ".");
  }
}
