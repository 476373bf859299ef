package dev.lakeplan.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.RoutingFileIO;
import dev.lakeplan.fileio.s3.S3Store;
import dev.lakeplan.iceberg.IcebergFileIO;
import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.lookahead.SnapshotStream;
import dev.lakeplan.lookahead.Start;
import dev.lakeplan.lookahead.StreamEvent;
import dev.lakeplan.lookahead.StreamOptions;
import dev.lakeplan.lookahead.iceberg.IcebergLogs;
import dev.lakeplan.planner.ScanPlanner;
import dev.lakeplan.planner.core.ColumnarPlanner;
import dev.lakeplan.planner.core.PlannerConfig;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.CloseableIterable;

/** Catches up over a thousand snapshots, on an object store whose every request is slow. */
final class TailBenchmark {
  private TailBenchmark() {}

  static void run(Bench bench) {
    try (SlowStore store = new SlowStore(bench.folder());
        FileIO slow = RoutingFileIO.load(S3Store.settings(store.endpoint()))) {
      Shape shape = bench.sized(Shape.STREAM);
      Report.start(
          "Catching up over %,d snapshots, with %d ms added to each request"
              .formatted(shape.commits(), SlowStore.DELAY.toMillis()),
          "Skippable",
          "Reader",
          "Time",
          "Requests",
          "Faster than one at a time by");
      for (int appendEvery : List.of(1, 10)) {
        String metadata =
            TableUtil.metadataFileLocation(table(store.warehouse(), shape, appendEvery));
        Supplier<Table> table =
            () ->
                new BaseTable(
                    new StaticTableOperations(metadata, new IcebergFileIO(slow)), "stream");
        StreamOptions all = StreamOptions.defaults().withStart(Start.At.EARLIEST).withFollow(false);
        Map<String, Supplier<Answer>> readers = new LinkedHashMap<>();
        readers.put("One snapshot at a time", () -> stream(table.get(), all.withLookahead(1, 1)));
        readers.put("With lookahead", () -> stream(table.get(), all));
        readers.put("As one plan", () -> stream(table.get(), all.withCatchUp(true)));
        readers.put("Iceberg's incremental scan", () -> incrementalScan(table.get()));
        compare(bench, store, (100 - 100 / appendEvery) + "%", readers);
      }
    } catch (Exception e) {
      throw new IllegalStateException("The tail benchmark failed", e);
    }
  }

  private static void compare(
      Bench bench, SlowStore store, String skippable, Map<String, Supplier<Answer>> readers) {
    Samples baseline = null;
    for (Map.Entry<String, Supplier<Answer>> reader : readers.entrySet()) {
      long before = store.requests();
      Samples samples =
          Samples.take(
              bench.rounds(),
              round -> {
                long start = System.nanoTime();
                Answer answer = reader.getValue().get();
                return new Timed(System.nanoTime() - start, answer);
              });
      baseline = baseline == null ? samples : baseline;
      Report.row(
          skippable,
          reader.getKey(),
          Report.time(samples),
          Report.count((store.requests() - before) / bench.rounds()),
          Report.ratio(baseline, samples.agreeingWith(baseline)));
    }
  }

  private static Table table(Warehouse warehouse, Shape shape, int appendEvery) {
    TableIdentifier name =
        TableIdentifier.of("streams", "every_" + appendEvery + "_of_" + shape.commits());
    if (!warehouse.namespaces().namespaceExists(name.namespace())) {
      warehouse.namespaces().createNamespace(name.namespace());
    }
    if (!warehouse.tables().tableExists(name)) {
      Schema schema = SyntheticFiles.schema(shape.columns());
      Transaction all =
          warehouse.tables().newCreateTableTransaction(name, schema, SyntheticFiles.spec(schema));
      for (int commit = 0; commit < shape.commits(); commit++) {
        if (commit % appendEvery == 0) {
          AppendFiles append = all.newFastAppend();
          new SyntheticFiles(all.table(), shape).day(commit).forEach(append::appendFile);
          append.commit();
        } else {
          all.rewriteManifests().commit();
        }
      }
      all.commitTransaction();
    }
    return warehouse.tables().loadTable(name);
  }

  /** Each round has a new planner, and so an empty index. */
  private static Answer stream(Table table, StreamOptions options) {
    AtomicReference<Answer> answer = new AtomicReference<>(Answer.EMPTY);
    try (ScanPlanner planner = new ColumnarPlanner(PlannerConfig.defaults());
        SnapshotStream<FileScanTask> stream =
            SnapshotStream.open(new IcebergLogs(planner).of(table), options)) {
      while (!stream.hasEnded()) {
        stream.next(
            Duration.ZERO,
            event -> {
              if (event instanceof StreamEvent.Plan<FileScanTask> plan) {
                answer.accumulateAndGet(sum(plan.files()), Answer::plus);
              }
            });
      }
    }
    return requireNonNull(answer.get());
  }

  private static Answer incrementalScan(Table table) {
    try (CloseableIterable<FileScanTask> tasks = table.newIncrementalAppendScan().planFiles()) {
      return sum(tasks);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Answer sum(Iterable<FileScanTask> tasks) {
    Answer answer = Answer.EMPTY;
    for (FileScanTask task : tasks) {
      answer = answer.plus(Answer.of(task));
    }
    return answer;
  }
}
