package dev.lakeplan.benchmarks;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command behind {@code benchmarks/run}. */
@Command(
    name = "benchmarks/run",
    mixinStandardHelpOptions = true,
    description = "Measures Lakeplan beside its peers, and prints Markdown tables.")
public final class Main implements Callable<Integer> {
  private enum Suite {
    SPARK(SparkBenchmark::run),
    VALUES(ValuesBenchmark::run),
    VALUES_SCALE(ValuesScaleBenchmark::run),
    PLANNING(PlanningBenchmark::run),
    COMMITS(CommitBenchmark::run),
    DUCKDB(DuckDbBenchmark::run),
    UPSTREAM(UpstreamBenchmark::run),
    START_UP(StartUpBenchmark::run),
    HISTORY(HistoryBenchmark::run),
    WRITERS(WritersBenchmark::run),
    LOAD(LoadBenchmark::run),
    SHAPES(ShapesBenchmark::run),
    SCALE(ScaleBenchmark::run),
    CONCURRENCY(ConcurrencyBenchmark::run),
    STORAGE(StorageBenchmark::run),
    MANIFESTS(ManifestsBenchmark::run),
    TAIL(TailBenchmark::run),
    CHANGES(ChangesBenchmark::run),
    INGEST(IngestBenchmark::run),
    COMPACTION(CompactionBenchmark::run),
    REWRITES(RewriteBenchmark::run),
    CLEANUP(CleanupBenchmark::run),
    UPKEEP(UpkeepBenchmark::runStreams),
    UPKEEP_LATENCY(UpkeepBenchmark::runLatency),
    TUNING(TuningBenchmark::run),
    QUERY_LOG(QueryLogBenchmark::run),
    CSV(RewriteBenchmark::runLoad),
    PAIMON_TAIL(PaimonTailBenchmark::run),
    PAIMON_MANIFESTS(PaimonManifestsBenchmark::run);

    @SuppressWarnings("ImmutableEnumChecker") // A reference to a static method.
    private final Consumer<Bench> body;

    Suite(Consumer<Bench> body) {
      this.body = body;
    }
  }

  @Parameters(paramLabel = "SUITE", description = "Any of: ${COMPLETION-CANDIDATES}. Default: all")
  @SuppressWarnings("FieldCanBeFinal") // picocli replaces it.
  private List<Suite> suites = List.of(Suite.values());

  @Option(
      names = "--dir",
      description =
          "Where tables are built, and kept for the next run. Default: benchmarks/target/data")
  private @Nullable Path folder;

  @Option(names = "--rounds", description = "The fewest measured rounds of a case. Default: 3")
  @SuppressWarnings("FieldCanBeFinal") // picocli sets it.
  private int rounds = 3;

  @Option(
      names = "--shrink",
      description =
          "Divide every table's commits, and the time under load, by this, for a quick look. Default: 1")
  @SuppressWarnings("FieldCanBeFinal") // picocli sets it.
  private int shrink = 1;

  private Main() {}

  /** Runs the suites, and exits with 1 if any two planners disagreed. */
  public static void main(String[] arguments) {
    System.exit(
        new CommandLine(new Main()).setCaseInsensitiveEnumValuesAllowed(true).execute(arguments));
  }

  @Override
  public Integer call() {
    Path checkout = Path.of(System.getProperty("lakeplan.checkout", "."));
    Runtime runtime = Runtime.getRuntime();
    System.out.printf(
        "%d cores, %s %s, Java %s%n",
        runtime.availableProcessors(),
        System.getProperty("os.name"),
        System.getProperty("os.arch"),
        Runtime.version());
    Path data = folder == null ? checkout.resolve("benchmarks/target/data") : folder;
    try (Bench bench =
        new Bench(
            checkout.resolve("lakeplan").toAbsolutePath(), data.toAbsolutePath(), rounds, shrink)) {
      suites.forEach(suite -> suite.body.accept(bench));
    }
    return 0;
  }
}
