package dev.lakeplan.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.lakeplan.batch.ByteSizes;
import dev.lakeplan.batch.Workers;
import dev.lakeplan.batch.internal.Heartbeat;
import dev.lakeplan.iceberg.IcebergFileIO;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;

/** What the upkeep service does for streaming tables, and what it costs the server's plans. */
final class UpkeepBenchmark {
  private static final int KEPT_TABLES = 50;
  private static final int UNKEPT_TABLES = 5;
  private static final int KEYS_PER_PARTITION = 20_000;
  private static final int ROWS_PER_COMMIT = 100;
  private static final int MINUTES = 20;
  private static final Duration BETWEEN_COMMITS = Duration.ofSeconds(3);
  private static final Duration MEASURED = Duration.ofSeconds(15);
  private static final int ROWS_PER_FILE = 300_000;

  private UpkeepBenchmark() {}

  /** Some tables get the same commits and no upkeep. */
  static void runStreams(Bench bench) {
    List<UpsertStream> kept = streams(bench, "kept", KEPT_TABLES);
    List<UpsertStream> unkept = streams(bench, "unkept", UNKEPT_TABLES);
    Report.start(
        KEPT_TABLES + " tables with streaming upserts",
        "Minute",
        "Commits",
        "Files per partition",
        "In the worst table",
        "Size of a table",
        "Files without upkeep",
        "Size without upkeep");
    try (ChildProcess server =
        bench.lakeplan(
            PlanningBenchmark.HEAP,
            "--warehouse",
            bench.warehouseFolder().toString(),
            "--upkeep",
            "kept.*",
            "--upkeep-policy",
            "expire=true")) {
      requireNonNull(server.url());
      long start = System.nanoTime();
      long commits = 0;
      for (int minute = 2; minute <= MINUTES; minute += 2) {
        while (System.nanoTime() - start < TimeUnit.MINUTES.toNanos(minute)) {
          Stream.concat(kept.stream(), unkept.stream())
              .forEach(table -> table.upsert(ROWS_PER_COMMIT, KEYS_PER_PARTITION));
          LockSupport.parkNanos(start + ++commits * BETWEEN_COMMITS.toNanos() - System.nanoTime());
        }
        Report.row(
            minute,
            commits,
            Math.round(files(kept).getAverage()),
            Math.round(files(kept).getMax()),
            size(kept),
            Math.round(files(unkept).getAverage()),
            size(unkept));
      }
    }
    Stream.concat(kept.stream(), unkept.stream()).forEach(table -> checkRows(table.table()));
    Stream.concat(kept.stream(), unkept.stream()).forEach(table -> drop(bench, table));
  }

  private static List<UpsertStream> streams(Bench bench, String namespace, int count) {
    return IntStream.range(0, count)
        .mapToObj(
            number -> {
              UpsertStream table =
                  UpsertStream.create(
                      bench.warehouse(),
                      namespace + ".t" + number,
                      Map.of(TableProperties.MAX_SNAPSHOT_AGE_MS, "60000"));
              AppendFiles load = table.table().newAppend();
              IntStream.range(0, UpsertStream.PARTITIONS)
                  .forEach(
                      part ->
                          load.appendFile(
                              table.write(
                                  part, LongStream.range(0, KEYS_PER_PARTITION).toArray())));
              load.commit();
              return table;
            })
        .toList();
  }

  private static DoubleSummaryStatistics files(List<UpsertStream> tables) {
    return tables.stream()
        .mapToDouble(
            table ->
                (double) (table.total("data-files") + table.total("delete-files"))
                    / UpsertStream.PARTITIONS)
        .summaryStatistics();
  }

  private static String size(List<UpsertStream> tables) {
    return ByteSizes.format(
        tables.stream().mapToLong(UpsertStream::storedBytes).sum() / tables.size());
  }

  private static void checkRows(Table table) {
    try (CloseableIterable<Record> rows = IcebergGenerics.read(table).select("id").build()) {
      if (StreamSupport.stream(rows.spliterator(), false).count()
          != UpsertStream.PARTITIONS * KEYS_PER_PARTITION) {
        throw new IllegalStateException(table.name() + " has lost or gained rows");
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void drop(Bench bench, UpsertStream stream) {
    bench.warehouse().tables().dropTable(TableIdentifier.parse(stream.table().name()), false);
    new IcebergFileIO(bench.warehouse().storage()).deletePrefix(stream.table().location());
  }

  /** One table is small enough for the quick lane and one is not, so both lanes are at work. */
  static void runLatency(Bench bench) {
    SyntheticTable planned = bench.table(Shape.STANDARD);
    List<UpsertStream> busy =
        List.of(smallFiles(bench, "busy.quick", 20), smallFiles(bench, "busy.slow", 80));
    List<Long> origins =
        busy.stream().map(table -> table.table().currentSnapshot().snapshotId()).toList();
    Report.start(
        "Plans beside compactions",
        "Case",
        "Clients",
        "p99 alone",
        "p99 beside upkeep",
        "Ratio",
        "Compactions");
    try (ChildProcess server =
        bench.lakeplan(
            PlanningBenchmark.HEAP,
            "--warehouse",
            bench.warehouseFolder().toString(),
            "--upkeep",
            "busy.*",
            "--upkeep-interval",
            "200ms",
            "--upkeep-policy",
            "delay=200ms")) {
      Planner planner = new HttpPlanner(server.url(), planned.name());
      AtomicLong compactions = new AtomicLong();
      Runnable undo =
          () ->
              IntStream.range(0, busy.size())
                  .filter(i -> isCompacted(busy.get(i)))
                  .forEach(
                      i -> {
                        busy.get(i).table().manageSnapshots().rollbackTo(origins.get(i)).commit();
                        compactions.incrementAndGet();
                      });
      for (Query kind : List.of(Query.ONE_PARTITION, Query.SCATTERED)) {
        awaitCompacted(busy);
        bench.indexedAndWarm(planner, planned, kind);
        for (int clients : new int[] {1, 8}) {
          Supplier<Timed> p99 = () -> p99(planner, planned.shape(), kind, clients);
          List<Timed> alone = new ArrayList<>();
          List<Timed> beside = new ArrayList<>();
          compactions.set(0);
          for (int round = 0; round < bench.rounds(); round++) {
            awaitCompacted(busy);
            alone.add(p99.get());
            undo.run();
            Heartbeat undoing = new Heartbeat(Duration.ofMillis(200), undo);
            try (undoing) {
              beside.add(p99.get());
            }
          }
          Report.row(
              kind.label,
              clients,
              Report.time(new Samples(alone)),
              Report.time(new Samples(beside)),
              Report.ratio(new Samples(beside), new Samples(alone)),
              compactions);
        }
      }
    }
    busy.forEach(table -> drop(bench, table));
  }

  private static UpsertStream smallFiles(Bench bench, String name, int files) {
    UpsertStream table = UpsertStream.create(bench.warehouse(), name, Map.of());
    AppendFiles load = table.table().newAppend();
    for (long i = 0; i < files; i++) {
      load.appendFile(
          table.write(0, LongStream.range(i * ROWS_PER_FILE, (i + 1) * ROWS_PER_FILE).toArray()));
    }
    load.commit();
    return table;
  }

  private static boolean isCompacted(UpsertStream table) {
    return table.total("data-files") <= 2;
  }

  private static void awaitCompacted(List<UpsertStream> tables) {
    do {
      LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
    } while (!tables.stream().allMatch(UpkeepBenchmark::isCompacted));
  }

  /** Each client sends its next query as soon as it has an answer. */
  private static Timed p99(Planner planner, Shape shape, Query kind, int clients) {
    Queue<Timed> plans = new ConcurrentLinkedQueue<>();
    long end = System.nanoTime() + MEASURED.toNanos();
    Workers.forEach(
        IntStream.range(0, clients).boxed().toList(),
        clients,
        () ->
            client -> {
              for (int round = client; System.nanoTime() - end < 0; round += clients) {
                plans.add(planner.timed(kind.draw(shape, round)));
              }
            });
    return new Timed(new Samples(List.copyOf(plans)).percentile(0.99), Answer.EMPTY);
  }
}
