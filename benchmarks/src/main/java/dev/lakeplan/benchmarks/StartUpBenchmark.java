package dev.lakeplan.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Whole processes on the demo table, through the launcher and as a plain Java program. */
final class StartUpBenchmark {
  private static final int RUNS_PER_ROUND = 5;

  private StartUpBenchmark() {}

  static void run(Bench bench) {
    String warehouse = bench.folder().resolve("demo").toString();
    List<String> where = List.of("--warehouse", warehouse, "--cache-dir", warehouse + "-index");
    Report.start("Start-up, on the demo", "Command", "Plain java", "The launcher", "Faster by");
    row(
        bench,
        "serve, until it greets",
        List.of("serve", "--demo", "--port", "0"),
        where,
        ChildProcess::url);
    row(
        bench,
        "plan",
        List.of("plan", "demo.orders", "--where", "amount > 100"),
        where,
        ChildProcess::awaitSuccess);
  }

  private static void row(
      Bench bench,
      String label,
      List<String> command,
      List<String> where,
      Consumer<ChildProcess> end) {
    List<List<String>> programs =
        List.of(
            List.of(
                Bench.JAVA,
                "-cp",
                bench.launcher().resolveSibling("distribution/target/lib") + "/*",
                "dev.lakeplan.distribution.Main"),
            List.of(bench.launcher().toString()));
    List<List<Timed>> times = List.of(new ArrayList<>(), new ArrayList<>());
    for (int run = 0; run < 2 * RUNS_PER_ROUND * bench.rounds(); run++) {
      List<String> line =
          Stream.of(programs.get(run % 2), command, where).flatMap(List::stream).toList();
      long start = System.nanoTime();
      try (ChildProcess process = new ChildProcess(new ProcessBuilder(line))) {
        end.accept(process);
        times.get(run % 2).add(new Timed(System.nanoTime() - start, Answer.EMPTY));
      }
    }
    Samples plain = new Samples(times.get(0));
    Samples launched = new Samples(times.get(1));
    Report.row(label, Report.time(plain), Report.time(launched), Report.ratio(plain, launched));
  }
}
