package dev.lakeplan.catalog;

import dev.lakeplan.planner.internal.ScanFacts;
import dev.lakeplan.querylog.internal.ObservedScan;
import dev.lakeplan.querylog.internal.QueryRecorder;
import java.time.Clock;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.iceberg.EnvironmentContext;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.metrics.ScanMetrics;
import org.apache.iceberg.metrics.ScanMetricsResult;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Counts the scans of one catalog that are planned in this process. A server counts those that it
 * plans, and ignores the reports of a catalog jar.
 */
final class EngineLog {

  private static final Logger LOG = LoggerFactory.getLogger(LakeplanCatalog.class);

  /** It belongs to the process, like the index, so that a table gets one file from each process. */
  private static final QueryRecorder RECORDER =
      new QueryRecorder(Clock.systemUTC(), Throwable::toString);

  private final boolean enabled;

  /** Spark never closes a catalog. */
  private final Thread atExit = new Thread(RECORDER::flush, "lakeplan-query-log-exit");

  private final AtomicBoolean used = new AtomicBoolean();

  EngineLog(boolean enabled) {
    this.enabled = enabled;
  }

  /** Starts the clock, and returns what takes the finished plan. */
  Consumer<ScanFacts.Source> startPlan(Table table) {
    long start = System.nanoTime();
    return plan -> {
      long nanos = System.nanoTime() - start;
      record(
          table,
          metadata ->
              ObservedScan.planned(
                  metadata, plan.facts(), nanos, caller(), System.currentTimeMillis()));
    };
  }

  /** Iceberg counts nothing for an incremental scan. */
  void plannedByIceberg(FrozenScan scan, ScanMetrics metrics) {
    ScanMetricsResult counts = ScanMetricsResult.fromScanMetrics(metrics);
    if (counts.resultDataFiles() != null) {
      record(
          scan.table(),
          metadata ->
              ObservedScan.reported(
                  metadata,
                  Objects.requireNonNullElse(scan.context().snapshotId(), -1L),
                  scan.context().rowFilter(),
                  counts,
                  caller(),
                  System.currentTimeMillis()));
    }
  }

  private static String caller() {
    return EnvironmentContext.get().getOrDefault(EnvironmentContext.ENGINE_NAME, "catalog jar");
  }

  private void record(Table table, Function<TableMetadata, ObservedScan> scan) {
    if (!enabled) {
      return;
    }
    try {
      TableMetadata metadata = ((HasTableOperations) table).operations().current();
      RECORDER.record(metadata, table.io(), scan.apply(metadata));
      if (!used.getAndSet(true)) {
        Runtime.getRuntime().addShutdownHook(atExit);
      }
    } catch (RuntimeException | LinkageError e) {
      LOG.debug("A scan of {} is not counted", table.name(), e);
    }
  }

  /** Writes the counts while the catalog's storage is still open. */
  void close() {
    if (used.getAndSet(false)) {
      RECORDER.flush();
      try {
        Runtime.getRuntime().removeShutdownHook(atExit);
      } catch (IllegalStateException exiting) {
        // The hook has started, and finds nothing left to write.
      }
    }
  }
}
