package dev.lakeplan.planner;

import java.util.Map;
import java.util.function.Supplier;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.NoSuchPlanIdException;
import org.apache.iceberg.exceptions.NoSuchPlanTaskException;

/**
 * Plans scans of Iceberg tables. Each call plans the table as the given handle sees it, so refresh
 * the handle to see later commits.
 *
 * <p>Implementations are safe for concurrent use and keep no state per plan. A method that is added
 * to this interface has a default.
 */
public interface ScanPlanner extends AutoCloseable {
  /**
   * Plans a scan, and reads its first batch of tasks.
   *
   * @param table a data table, whose files are read through its own {@code FileIO}
   * @param request the snapshot and the rows to scan
   * @return a plan with every file that may hold a matching row, unless {@link ScanRequest#minRows}
   *     ends it early
   * @throws InvalidScanException if the request does not fit the table, or is over the {@link
   *     ScanLimits}
   * @throws UnsupportedScanException if no plan would be sure to give the right rows
   * @throws UnreadableMetadataException if a manifest or manifest list cannot be read
   */
  ScanPlan plan(Table table, ScanRequest request);

  /**
   * Reads the batch that a plan-task names. Any planner answers any plan-task of the table.
   *
   * @param table the table that was planned
   * @param task one of a plan's {@link ScanPlan#planTasks}
   * @param client who asks
   * @return the batch
   * @throws NoSuchPlanTaskException if what the plan-task names is in no live snapshot of the table
   * @throws InvalidScanException if the plan-task is malformed
   * @throws UnsupportedScanException if no plan would be sure to give the right rows
   * @throws UnreadableMetadataException if a manifest or manifest list cannot be read
   */
  TaskPage fetch(Table table, PlanTask task, Client client);

  /**
   * Plans a scan again, at the same snapshot.
   *
   * @param table the table that was planned
   * @param planId the {@link ScanPlan#id} of the earlier plan, from any planner
   * @param client who asks
   * @return the new plan
   * @throws NoSuchPlanIdException if the id is not one of this table, its snapshot has expired, or
   *     its filter was too long to fit in it
   * @throws InvalidScanException if the scan that the id describes does not fit the table
   * @throws UnsupportedScanException if no plan would be sure to give the right rows
   * @throws UnreadableMetadataException if a manifest or manifest list cannot be read
   */
  ScanPlan replay(Table table, String planId, Client client);

  /**
   * Counts what each pruning stage removes from a scan. To weigh the files of skipped manifests it
   * reads those too, so it can take longer than the plan.
   *
   * @param table a data table
   * @param request the scan, whose {@link ScanRequest#minRows} is ignored
   * @return the stages that apply to the scan, with what each removes
   * @throws InvalidScanException if the request does not fit the table, or is over the {@link
   *     ScanLimits}
   * @throws UnsupportedScanException if no plan would be sure to give the right rows
   * @throws UnreadableMetadataException if a manifest or manifest list cannot be read
   */
  PruningReport explain(Table table, ScanRequest request);

  /**
   * Compares a snapshot with its parent, in two steps. This call reads both manifest lists, and
   * indexes the manifests in which they differ. It keeps next to nothing in memory, so a reader may
   * make it for many snapshots ahead. The supplier then compares the files.
   *
   * @param table a data table
   * @param snapshotId the snapshot, of any operation. If it has no parent, all its files are new.
   * @param filter keeps the files that may hold matching rows, by the table's current column names
   * @return the second step, which does its work on each call and may throw what this method does
   * @throws InvalidScanException if the filter does not fit the table, or the snapshot or its
   *     parent has expired
   * @throws UnsupportedScanException if the table cannot be planned, and always by default
   * @throws UnreadableMetadataException if a manifest or manifest list cannot be read
   */
  default Supplier<SnapshotDiff> changes(Table table, long snapshotId, Filter filter) {
    throw new UnsupportedScanException(getClass().getName() + " cannot compare snapshots");
  }

  /**
   * Reads the current snapshot's manifest list and indexes its manifests, so that the next plan
   * needs nothing from storage. It takes a few manifests at a time, to leave room for plans.
   *
   * @param table a data table
   * @throws InterruptedException if the thread is interrupted. What was indexed until then is kept.
   * @throws UnsupportedScanException if the table cannot be planned
   * @throws UnreadableMetadataException if a manifest or manifest list cannot be read
   */
  void index(Table table) throws InterruptedException;

  /** {@return what this planner has done so far, and the size of its index} */
  PlannerStatistics statistics();

  /**
   * Counts the data files that each pruning stage has left out of this planner's plans.
   *
   * <p>A skipped manifest is not read, so its files are counted as its list counts them. A file
   * that two stages would drop counts for the one that saw it first. That need not be the one that
   * {@link #explain} names, because a plan first drops all the manifests that it need not open.
   *
   * @return an unmodifiable copy of the counts, by the name of each stage that a plan has used. By
   *     default it is empty.
   */
  default Map<String, Long> filesSkippedByStage() {
    return Map.of();
  }

  /** Stops the planner's threads. Neither the planner nor its plans may be used afterwards. */
  @Override
  void close();
}
