package dev.lakeplan.benchmarks;

import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.RoutingFileIO;
import dev.lakeplan.fileio.s3.S3Store;
import dev.lakeplan.format.FormatTable;
import dev.lakeplan.format.TableAddress;
import dev.lakeplan.lookahead.SnapshotStream;
import dev.lakeplan.lookahead.Start;
import dev.lakeplan.lookahead.StreamEvent;
import dev.lakeplan.lookahead.StreamOptions;
import dev.lakeplan.lookahead.spi.FollowedTable;
import dev.lakeplan.paimon.PaimonFormat;
import dev.lakeplan.planner.Filter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.paimon.fs.Path;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.schema.FileSystemSchemaManager;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.table.source.StreamTableScan;

/** Catches up over a thousand Paimon snapshots, on an object store whose every request is slow. */
final class PaimonTailBenchmark {
  private PaimonTailBenchmark() {}

  private record Outcome(Samples samples, long requests) {}

  static void run(Bench bench) {
    try (SlowStore store = new SlowStore(bench.folder());
        FileIO slow = RoutingFileIO.load(S3Store.settings(store.endpoint()))) {
      Shape shape = bench.sized(Shape.STREAM);
      Location table = S3Store.BUCKET.resolve("paimon/stream-" + shape.commits());
      SyntheticPaimonTable.in(store.folderOf(table), shape, true);
      Report.start(
          "Catching up over %,d Paimon snapshots, with %d ms added to each request"
              .formatted(shape.commits(), SlowStore.DELAY.toMillis()),
          "Reader",
          "Time",
          "Requests",
          "Faster than Paimon by");
      StreamOptions all = StreamOptions.defaults().withStart(Start.At.EARLIEST).withFollow(false);
      Outcome paimon =
          measure(store, bench.rounds(), () -> streamScan(slow, table, shape.commits()));
      row("Paimon's stream scan", paimon, paimon);
      row("With lookahead", measure(store, bench.rounds(), () -> tail(slow, table, all)), paimon);
      row(
          "As one plan",
          measure(store, bench.rounds(), () -> tail(slow, table, all.withCatchUp(true))),
          paimon);
    } catch (Exception e) {
      throw new IllegalStateException("The Paimon tail benchmark failed", e);
    }
  }

  private static Outcome measure(SlowStore store, int rounds, Supplier<Answer> reader) {
    long before = store.requests();
    Samples samples =
        Samples.take(
            rounds,
            round -> {
              long start = System.nanoTime();
              Answer answer = reader.get();
              return new Timed(System.nanoTime() - start, answer);
            });
    return new Outcome(samples, (store.requests() - before) / rounds);
  }

  private static void row(String reader, Outcome outcome, Outcome paimon) {
    Report.row(
        reader,
        Report.time(outcome.samples()),
        Report.count(outcome.requests()),
        Report.ratio(paimon.samples(), outcome.samples().agreeingWith(paimon.samples())));
  }

  private static Answer streamScan(FileIO storage, Location table, int snapshots) {
    PaimonStorage io = new PaimonStorage(storage);
    Path path = new Path(table.toString());
    StreamTableScan scan =
        FileStoreTableFactory.create(io, path, new FileSystemSchemaManager(io, path).schema(0))
            .newStreamScan();
    scan.restore(1L);
    Answer answer = Answer.EMPTY;
    for (int plan = 0; plan < snapshots; plan++) {
      for (Split each : scan.plan().splits()) {
        DataSplit split = (DataSplit) each;
        for (DataFileMeta file : split.dataFiles()) {
          answer = answer.plus(Answer.of(split.bucketPath() + "/" + file.fileName(), List.of()));
        }
      }
    }
    return answer;
  }

  private static Answer tail(FileIO storage, Location location, StreamOptions options) {
    try (FormatTable table = new PaimonFormat().open(TableAddress.of(storage, location))) {
      return sum(table.follow("main", Filter.of(Expressions.alwaysTrue())), options);
    }
  }

  private static <F> Answer sum(FollowedTable<F> log, StreamOptions options) {
    List<Answer> files = new ArrayList<>();
    try (SnapshotStream<F> stream = SnapshotStream.open(log, options)) {
      while (!stream.hasEnded()) {
        stream.next(
            Duration.ZERO,
            event -> {
              if (event instanceof StreamEvent.Plan<F> plan) {
                plan.files()
                    .forEach(
                        file -> files.add(Answer.of(log.describe(file).filePath(), List.of())));
              }
            });
      }
    }
    return files.stream().reduce(Answer.EMPTY, Answer::plus);
  }
}
