package dev.lakeplan.querylog.internal;

import dev.lakeplan.iceberg.internal.SnapshotTotals;
import dev.lakeplan.planner.PruningReport.Amount;
import dev.lakeplan.planner.internal.ScanFacts;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.metrics.CounterResult;
import org.apache.iceberg.metrics.ScanMetricsResult;
import org.apache.iceberg.metrics.TimerResult;
import org.jspecify.annotations.Nullable;

/**
 * One scan, as the log takes it.
 *
 * @param caller who asked, in at most 80 characters
 */
public record ObservedScan(Shape shape, Sums sums, String caller) {

  private static final int MAX_CALLER_LENGTH = 80;

  /** A scan that Lakeplan has planned in so many nanoseconds. */
  public static ObservedScan planned(
      TableMetadata table, ScanFacts facts, long nanos, String caller, long now) {
    return of(table.schema(), facts, false, nanos, caller, now);
  }

  /**
   * A scan that Iceberg's own planner has counted. The counts are a caller's word, so none may
   * exceed what the snapshot holds.
   */
  public static ObservedScan reported(
      TableMetadata table,
      long snapshotId,
      Expression filter,
      ScanMetricsResult metrics,
      String caller,
      long now) {
    SnapshotTotals totals =
        SnapshotTotals.of(
            table.snapshot(snapshotId) != null
                ? table.snapshot(snapshotId)
                : table.currentSnapshot());
    long files = atMost(totals.dataFiles(), metrics.resultDataFiles());
    long bytes = atMost(totals.bytes(), metrics.totalFileSizeInBytes());
    long manifests = atMost(totals.dataFiles(), metrics.totalDataManifests());
    TimerResult time = metrics.totalPlanningDuration();
    ScanFacts facts =
        new ScanFacts(
            Expressions.rewriteNot(filter),
            false,
            new Amount(
                manifests, Math.max(files, totals.dataFiles()), Math.max(bytes, totals.bytes())),
            new Amount(atMost(manifests, metrics.scannedDataManifests()), files, bytes),
            atMost(files * totals.deleteFiles(), metrics.resultDeleteFiles()),
            Map.of());
    long nanos = time == null ? 0 : Math.max(0, time.totalDuration().toNanos());
    return of(table.schema(), facts, true, nanos, caller, now);
  }

  /** A limit of zero is one that the snapshot does not state. */
  private static long atMost(long limit, @Nullable CounterResult counter) {
    long value = counter == null ? 0 : Math.max(0, counter.value());
    return limit > 0 ? Math.min(limit, value) : value;
  }

  private static ObservedScan of(
      Schema schema, ScanFacts facts, boolean reported, long nanos, String caller, long now) {
    ShapeReader reader = new ShapeReader(schema);
    Shape shape = reader.read(facts);
    return new ObservedScan(
        shape,
        Sums.of(facts, reader.keys(), reported, nanos, now),
        caller.substring(0, Math.min(caller.length(), MAX_CALLER_LENGTH)));
  }
}
