package dev.lakeplan.benchmarks;

import dev.lakeplan.benchmarks.AwkwardClients.Kind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;

/**
 * Times small plans beside clients that are hard on the server, and beside as many that ask for
 * small plans too. No client pauses between its requests. The server exits if its heap runs out,
 * and any answer that is neither right nor a 503 fails the run.
 */
final class LoadBenchmark {
  static final String HEAP = "256m";

  private static final Duration CALM = Duration.ofSeconds(30);
  private static final Duration AWKWARD = Duration.ofMinutes(5);
  private static final int TIMED_CLIENTS = 4;
  private static final int QUERIES = 100;

  private record Counts(LongAdder right, LongAdder refused) {}

  private record Round(Samples calm, Samples awkward) {}

  private final SyntheticTable small;
  private final Planner planner;
  private final Samples expected;
  private final Map<String, Counts> counts = new LinkedHashMap<>();

  private LoadBenchmark(SyntheticTable small, String url) {
    this.small = small;
    this.planner = new HttpPlanner(url, small.name());
    this.expected =
        Samples.take(
            QUERIES,
            query ->
                new IcebergPlanner(small.load())
                    .timed(Query.ONE_PARTITION.draw(small.shape(), query)));
  }

  static void run(Bench bench) {
    System.setProperty("http.maxConnections", "128");
    List<Round> rounds = new ArrayList<>();
    for (int round = 0; round < bench.rounds(); round++) {
      bench.dropIndex();
      try (ChildProcess server =
              bench.lakeplan(
                  HEAP + " -XX:+ExitOnOutOfMemoryError",
                  "--warehouse",
                  bench.warehouseFolder().toString(),
                  "--batch-size",
                  "30000");
          AwkwardClients awkward = new AwkwardClients(bench, server.url())) {
        rounds.add(
            new LoadBenchmark(bench.table(Shape.THOUSAND), server.url())
                .round(awkward.kinds(), bench.shortened(CALM), bench.shortened(AWKWARD)));
        Report.note(
            awkward.checkAppends()
                + " Peak resident memory: "
                + Report.megabytes(server.peakResidentBytes())
                + ".");
      }
    }
    Report.start(
        "Small plans under load, with -Xmx" + HEAP,
        "Time",
        "Beside well-behaved clients",
        "Beside awkward ones",
        "Ratio");
    for (int percent : List.of(50, 99)) {
      double calm = Samples.median(rounds, round -> round.calm().percentile(percent / 100.0));
      double awkward = Samples.median(rounds, round -> round.awkward().percentile(percent / 100.0));
      Report.row(
          "p" + percent,
          Report.time((long) calm),
          Report.time((long) awkward),
          "%.2fx".formatted(awkward / calm));
    }
  }

  private Round round(List<Kind> awkward, Duration calmTime, Duration awkwardTime) {
    List<Kind> calm =
        List.of(
            new Kind(
                "Well-behaved",
                awkward.stream().mapToInt(Kind::clients).sum(),
                client -> smallPlan()));
    beside(calm, calmTime.dividedBy(3)); // To warm up.
    counts.clear();
    Round round = new Round(beside(calm, calmTime), beside(awkward, awkwardTime));
    Report.start("One round", "Client", "Right answers", "503");
    counts.forEach(
        (label, count) ->
            Report.row(
                label, Report.count(count.right().sum()), Report.count(count.refused().sum())));
    Report.note(
        "The p99 of small plans went from %s to %s."
            .formatted(
                Report.time(round.calm().percentile(0.99)),
                Report.time(round.awkward().percentile(0.99))));
    return round;
  }

  private Samples beside(List<Kind> others, Duration time) {
    Queue<Timed> timed = new ConcurrentLinkedQueue<>();
    List<Kind> kinds = new ArrayList<>(others);
    kinds.add(new Kind("Small plans, timed", TIMED_CLIENTS, client -> timed.add(smallPlan())));
    long end = System.nanoTime() + time.toNanos();
    List<Runnable> clients = new ArrayList<>();
    for (Kind kind : kinds) {
      Counts count =
          counts.computeIfAbsent(
              kind.label(), label -> new Counts(new LongAdder(), new LongAdder()));
      IntStream.range(0, kind.clients())
          .forEach(client -> clients.add(() -> repeat(kind, client, end, count)));
    }
    Clients.together(
        clients.size(),
        client -> {
          clients.get(client).run();
          return client;
        });
    return new Samples(List.copyOf(timed));
  }

  private static void repeat(Kind kind, int client, long end, Counts count) {
    while (end - System.nanoTime() > 0) {
      try {
        kind.step().accept(client);
        count.right().increment();
      } catch (HttpPlanner.Refusal e) {
        if (e.status != 503) {
          throw e;
        }
        count.refused().increment();
      }
    }
  }

  private Timed smallPlan() {
    int query = ThreadLocalRandom.current().nextInt(QUERIES);
    Timed plan = planner.timed(Query.ONE_PARTITION.draw(small.shape(), query));
    expected.rounds().get(query).answer().checkEquals(plan.answer());
    return plan;
  }
}
