package dev.lakeplan.upkeep.internal;

import dev.lakeplan.batch.BatchRunner;
import dev.lakeplan.batch.ThreadRunner;
import dev.lakeplan.batch.Workspace;
import dev.lakeplan.batch.internal.Cores;
import dev.lakeplan.format.FormatTable;
import dev.lakeplan.manifestsort.ManifestCompactor;
import dev.lakeplan.manifestsort.spi.ManifestSortOrder;
import dev.lakeplan.querylog.internal.QueryRecorder;
import dev.lakeplan.querylog.internal.Workload;
import dev.lakeplan.upkeep.JobRecord;
import dev.lakeplan.upkeep.UpkeepPolicy;
import java.time.Clock;
import java.util.Objects;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;

/**
 * What jobs are run with.
 *
 * @param policy the options for tables whose properties do not set them
 * @param cluster where large jobs go, if anywhere
 * @param describer puts a failure into words that may be stored and shown
 * @param listener hears of each job that has ended, with its table's name
 * @param queries reads the query logs
 * @param clock the time by which those are judged
 */
public record Toolkit(
    UpkeepPolicy policy,
    Workspace workspace,
    ManifestCompactor manifests,
    Optional<Cluster> cluster,
    Function<Throwable, String> describer,
    BiConsumer<String, JobRecord> listener,
    QueryRecorder queries,
    Clock clock) {
  /** An engine for the jobs that read at least so many bytes. */
  public record Cluster(
      long fromBytes, int parallelism, Function<FormatTable, BatchRunner> runners) {}

  /** Where a job runs, and in how many sub-tasks. */
  record Placement(BatchRunner runner, int parallelism) {}

  public static Toolkit local(UpkeepPolicy policy, Workspace workspace, Clock clock) {
    Function<Throwable, String> describer =
        failure -> Objects.requireNonNullElse(failure.getMessage(), failure.toString());
    return new Toolkit(
        policy,
        workspace,
        new ManifestCompactor(ServiceLoader.load(ManifestSortOrder.class), workspace),
        Optional.empty(),
        describer,
        (table, job) -> {},
        new QueryRecorder(clock, describer),
        clock);
  }

  Workload workloadOf(Table table) {
    return queries.read(((HasTableOperations) table).operations().current(), table.io());
  }

  BatchRunner threads() {
    return new ThreadRunner(workspace);
  }

  Placement place(FormatTable table, long bytes) {
    return cluster
        .filter(engine -> bytes >= engine.fromBytes())
        .map(engine -> new Placement(engine.runners().apply(table), engine.parallelism()))
        .orElseGet(() -> new Placement(threads(), Cores.available()));
  }
}
