package dev.lakeplan.benchmarks;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;

/** Sixteen writers that append to one new table without a pause. */
final class WritersBenchmark {
  static final int WRITERS = 16;

  private static final int APPENDS = 25;

  private WritersBenchmark() {}

  static void run(Bench bench) {
    Report.start(
        WRITERS + " writers, " + APPENDS + " appends each",
        "Server",
        "Commits a second",
        "Out of retries");
    try (ChildProcess server = bench.peer(ReferenceServer.class)) {
      row("Iceberg's reference server", bench, server);
    }
    try (ChildProcess server = bench.lakeplan(LoadBenchmark.HEAP)) {
      row("Lakeplan", bench, server);
    }
  }

  private static void row(String label, Bench bench, ChildProcess server) {
    requireNonNull(round(bench, server.url())); // To warm up.
    List<Timed> rounds = Samples.take(bench.rounds(), round -> round(bench, server.url())).rounds();
    Report.row(
        label,
        "%.1f"
            .formatted(
                Samples.median(rounds, round -> round.answer().files() * 1e9 / round.nanos())),
        "%.1f%%"
            .formatted(
                Samples.median(
                    rounds, round -> 100 - 100.0 * round.answer().files() / (WRITERS * APPENDS))));
  }

  private static Timed round(Bench bench, String url) {
    TableIdentifier name = bench.newName("busy");
    Table table = bench.warehouse().tables().createTable(name, SyntheticFiles.schema(4));
    long start = System.nanoTime();
    Answer landed =
        Clients.together(
                WRITERS,
                number -> {
                  try (RestClient client = new RestClient(url, bench.warehouse())) {
                    Table own = client.load(name);
                    return Stream.generate(() -> RestClient.append(own))
                        .limit(APPENDS)
                        .reduce(Answer.EMPTY, Answer::plus);
                  }
                })
            .stream()
            .reduce(Answer.EMPTY, Answer::plus);
    long nanos = System.nanoTime() - start;
    table.refresh();
    landed.checkEquals(new IcebergPlanner(table).timed(Expressions.alwaysTrue()).answer());
    return new Timed(nanos, landed);
  }
}
