package dev.lakeplan.distribution.upkeep.internal;

import com.google.inject.Inject;
import com.google.inject.Singleton;
import dev.lakeplan.distribution.config.Grant;
import dev.lakeplan.distribution.config.Operations;
import dev.lakeplan.distribution.config.Settings;
import dev.lakeplan.distribution.server.Call;
import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.iceberg.IcebergFileIO;
import dev.lakeplan.planner.internal.ScanFacts;
import dev.lakeplan.querylog.internal.ObservedScan;
import dev.lakeplan.querylog.internal.QueryRecorder;
import dev.lakeplan.querylog.internal.Sums;
import java.time.Clock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.metrics.ScanReport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts the scans that the server plans or hears of, and logs the slow ones. */
@Singleton
public final class ScanLog implements AutoCloseable {

  private static final Logger LOG = LoggerFactory.getLogger(ScanLog.class);
  private static final Pattern ENGINE = Pattern.compile("[\\w.-]{1,24}");

  private final Operations settings;
  private final boolean namesCallers;
  private final QueryRecorder recorder;

  /** The server's own access. A caller's may only read, and ends with its request. */
  private final IcebergFileIO storage;

  @Inject
  ScanLog(Settings settings, FileIO storage) {
    this.settings = settings.operations();
    this.namesCallers = settings.access().authenticates();
    this.recorder =
        new QueryRecorder(Clock.systemUTC(), failure -> Toolkits.describe(failure, settings));
    this.storage = IcebergFileIO.confined(storage, settings.warehouse());
  }

  QueryRecorder recorder() {
    return recorder;
  }

  public boolean isOn() {
    return settings.queryLog();
  }

  /** Starts the clock, and returns what takes the finished plan. */
  public Consumer<ScanFacts.Source> startPlan(Call call, Table table, Supplier<String> name) {
    long start = System.nanoTime();
    return plan -> {
      long nanos = System.nanoTime() - start;
      if (isOn() || nanos >= settings.slowPlan().toNanos()) {
        String caller = callerOf(call, call.clientName());
        take(
            table,
            name,
            metadata ->
                ObservedScan.planned(
                    metadata, plan.facts(), nanos, caller, System.currentTimeMillis()));
      }
    };
  }

  /** Takes the report of an engine that has planned a scan for itself. */
  public void reported(Call call, Table table, String name, ScanReport report) {
    String engine = report.metadata().getOrDefault("engine-name", "");
    String caller = callerOf(call, ENGINE.matcher(engine).matches() ? engine : call.clientName());
    take(
        table,
        () -> name,
        metadata ->
            ObservedScan.reported(
                metadata,
                report.snapshotId(),
                report.filter(),
                report.scanMetrics(),
                caller,
                System.currentTimeMillis()));
  }

  private String callerOf(Call call, String client) {
    return namesCallers && !call.grant().equals(Grant.EVERYTHING)
        ? call.grant().name() + " (" + client + ")"
        : client;
  }

  private void take(
      Table table, Supplier<String> name, Function<TableMetadata, ObservedScan> observed) {
    try {
      TableMetadata metadata = ((HasTableOperations) table).operations().current();
      ObservedScan scan = observed.apply(metadata);
      if (isOn()) {
        recorder.record(metadata, storage, scan);
      }
      Sums sums = scan.sums();
      if (sums.nanos() >= (double) settings.slowPlan().toNanos()) {
        LOG.warn(
            "A slow plan of {} took {} ms{}. It has {} of {} files, for {}, where {}",
            name.get(),
            Math.round(sums.nanos() / 1e6),
            sums.reported() > 0 ? " in its engine" : "",
            Math.round(sums.filesPlanned()),
            Math.round(sums.filesConsidered()),
            scan.caller(),
            scan.shape().text(metadata.schema()));
      }
    } catch (RuntimeException e) {
      LOG.debug("A scan of {} is not counted: {}", table.name(), e.getClass().getName());
    }
  }

  @Override
  public void close() {
    recorder.close();
  }
}
