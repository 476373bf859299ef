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
import java.util.stream.Stream;

/**
 * Times small plans beside clients that are hard on the server, and beside as many that ask for
 * small plans too. No client pauses between its requests. The server exits if its heap runs out,
 * and any answer that is neither right nor a 503 fails the run.
 */
final class LoadBenchmark {
  static final String HEAP = "256m";

  private static final Duration CALM = Duration.ofSeconds(45);
  private static final Duration AWKWARD = Duration.ofMinutes(5);
  private static final int TIMED_CLIENTS = 4;
  private static final int QUERIES = 100;

  private record Counts(LongAdder right, LongAdder refused) {}

  private final SyntheticTable small;
  private final int rounds;
  private final Planner planner;
  private final Samples expected;
  private final Map<String, Counts> counts = new LinkedHashMap<>();

  private LoadBenchmark(SyntheticTable small, String url, int rounds) {
    this.small = small;
    this.rounds = rounds;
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
    bench.dropIndex();
    try (ChildProcess server =
            bench.lakeplan(
                HEAP + " -XX:+ExitOnOutOfMemoryError",
                "--warehouse",
                bench.warehouseFolder().toString(),
                "--batch-size",
                "30000");
        AwkwardClients awkward = new AwkwardClients(bench, server.url())) {
      new LoadBenchmark(bench.table(Shape.THOUSAND), server.url(), bench.rounds())
          .compare(awkward.kinds(), bench.shortened(CALM), bench.shortened(AWKWARD));
      Report.note(
          awkward.checkAppends()
              + " Peak resident memory: "
              + Report.megabytes(server.peakResidentBytes())
              + ".");
    }
  }

  private void compare(List<Kind> awkward, Duration calmTime, Duration awkwardTime) {
    List<Kind> calm =
        List.of(
            new Kind(
                "Well-behaved",
                awkward.stream().mapToInt(Kind::clients).sum(),
                client -> smallPlan()));
    beside(calm, calmTime.dividedBy(3)); // To warm up.
    counts.clear();
    List<Samples> before = beside(calm, calmTime);
    List<Samples> during = beside(awkward, awkwardTime);
    Report.start(
        "Small plans under load, with -Xmx" + HEAP,
        "Time",
        "Beside well-behaved clients",
        "Beside awkward ones",
        "Ratio",
        "Each round beside those");
    for (int percent : List.of(50, 99)) {
      double usual = Samples.median(before, round -> round.percentile(percent / 100.0));
      double loaded = Samples.median(during, round -> round.percentile(percent / 100.0));
      Report.row(
          "p" + percent,
          Report.time((long) usual),
          Report.time((long) loaded),
          "%.2fx".formatted(loaded / usual),
          during.stream().map(round -> Report.time(round.percentile(percent / 100.0))).toList());
    }
    Report.start("Answers", "Client", "Right", "503");
    counts.forEach(
        (label, count) ->
            Report.row(
                label, Report.count(count.right().sum()), Report.count(count.refused().sum())));
  }

  /** The load has no break. Its time is cut into rounds, and a plan counts where it began. */
  private List<Samples> beside(List<Kind> others, Duration time) {
    List<Queue<Timed>> timed =
        Stream.<Queue<Timed>>generate(ConcurrentLinkedQueue::new).limit(rounds).toList();
    long start = System.nanoTime();
    List<Kind> kinds = new ArrayList<>(others);
    kinds.add(
        new Kind(
            "Small plans, timed",
            TIMED_CLIENTS,
            client -> {
              int round =
                  (int) Math.min(rounds - 1, (System.nanoTime() - start) * rounds / time.toNanos());
              timed.get(round).add(smallPlan());
            }));
    List<Runnable> clients = new ArrayList<>();
    for (Kind kind : kinds) {
      Counts count =
          counts.computeIfAbsent(
              kind.label(), label -> new Counts(new LongAdder(), new LongAdder()));
      IntStream.range(0, kind.clients())
          .forEach(
              client -> clients.add(() -> repeat(kind, client, start + time.toNanos(), count)));
    }
    Clients.together(
        clients.size(),
        client -> {
          clients.get(client).run();
          return client;
        });
    return timed.stream().map(round -> new Samples(List.copyOf(round))).toList();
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
