package dev.lakeplan.benchmarks;

import dev.lakeplan.iceberg.Warehouse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.OptionalLong;
import java.util.SplittableRandom;
import java.util.function.ToLongFunction;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;

/** Loads one CSV file into daily partitions of 16 hash buckets. */
final class IngestBenchmark {
  private static final int BUCKETS = 16;
  private static final int DAYS = 10;
  private static final Schema SCHEMA =
      new Schema(
          Types.NestedField.optional(1, "id", Types.LongType.get()),
          Types.NestedField.optional(2, "ts", Types.TimestampType.withZone()),
          Types.NestedField.optional(3, "user_id", Types.LongType.get()),
          Types.NestedField.optional(4, "country", Types.StringType.get()),
          Types.NestedField.optional(5, "page", Types.StringType.get()),
          Types.NestedField.optional(6, "amount", Types.DoubleType.get()));

  private IngestBenchmark() {}

  static void run(Bench bench) {
    long rows = bench.sized(Shape.TEN_MILLION).files();
    Path csv = input(bench.folder().resolve("events-" + rows + ".csv"), rows);
    Report.start(
        "Loading %s rows, %s of CSV"
            .formatted(
                Report.count(rows), Report.megabytes(OptionalLong.of(csv.toFile().length()))),
        "Loader",
        "Time",
        "Lakeplan is faster by",
        "Files");
    Samples ours =
        measure(
            bench,
            name ->
                bench.timeCommand(
                    PlanningBenchmark.HEAP,
                    "ingest",
                    name,
                    csv.toString(),
                    "--shard-by",
                    "hash:user_id",
                    "--buckets",
                    "" + BUCKETS));
    Report.row("Lakeplan, -Xmx" + PlanningBenchmark.HEAP, Report.time(ours), "", ours.files());
    String view =
        "CREATE TEMPORARY VIEW input (id long, ts timestamp, user_id long, country string, page string, amount double) USING csv OPTIONS (path '"
            + csv
            + "', header 'true')";
    Samples spark =
        measure(
            bench,
            name ->
                bench.timeSpark(
                    view,
                    "INSERT INTO lakeplan."
                        + name
                        + " SELECT /*+ REPARTITION("
                        + BUCKETS
                        + ", user_id) */ * FROM input"));
    Report.row(
        "Spark", Report.time(spark), Report.ratio(spark, ours.agreeingWith(spark)), spark.files());
  }

  /** Both load the same empty table. Its totals stand for the result, since their hashes differ. */
  private static Samples measure(Bench bench, ToLongFunction<String> loader) {
    TableIdentifier name = TableIdentifier.of("loads", "events");
    Warehouse warehouse = bench.warehouse();
    if (!warehouse.namespaces().namespaceExists(name.namespace())) {
      warehouse.namespaces().createNamespace(name.namespace());
    }
    return Samples.take(
        bench.rounds(),
        round -> {
          warehouse.tables().dropTable(name, true);
          warehouse
              .tables()
              .buildTable(name, SCHEMA)
              .withPartitionSpec(PartitionSpec.builderFor(SCHEMA).day("ts").build())
              .withProperty(TableProperties.DEFAULT_WRITE_METRICS_MODE, "full")
              .withProperty(TableProperties.WRITE_DISTRIBUTION_MODE, "none")
              .create();
          long nanos = loader.applyAsLong(name.toString());
          Map<String, String> totals = warehouse.current(name).currentSnapshot().summary();
          return new Timed(
              nanos,
              new Answer(
                  Long.parseLong(totals.get("total-data-files")),
                  Long.parseLong(totals.get("total-records"))));
        });
  }

  private static Path input(Path file, long rows) {
    if (Files.exists(file)) {
      return file;
    }
    SplittableRandom random = new SplittableRandom(7);
    Path partial = file.resolveSibling("partial.csv");
    try {
      try (Writer out = Files.newBufferedWriter(partial)) {
        out.write("id,ts,user_id,country,page,amount\n");
        for (long id = 0; id < rows; id++) {
          Instant time =
              Instant.ofEpochSecond(
                  SyntheticFiles.FIRST_DAY * 86_400L + random.nextInt(DAYS * 86_400));
          out.write(
              id
                  + ","
                  + time
                  + ","
                  + random.nextInt(1_000_000)
                  + ",C"
                  + random.nextInt(200)
                  + ",/items/"
                  + random.nextInt(50_000)
                  + ","
                  + random.nextInt(100_000) / 100.0
                  + "\n");
        }
      }
      return Files.move(partial, file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
