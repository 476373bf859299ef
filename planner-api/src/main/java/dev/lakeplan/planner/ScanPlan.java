package dev.lakeplan.planner;

import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.OptionalLong;
import org.apache.iceberg.FileScanTask;

/** A planned scan. */
public interface ScanPlan {
  /** The plan's id. It describes the scan, so there is nothing to release or cancel. */
  String id();

  /** The snapshot that was planned; empty for a table that has none. */
  OptionalLong snapshotId();

  /** The first batch. */
  TaskPage firstPage();

  /** One plan-task for each further batch, in manifest-list order. */
  List<PlanTask> planTasks();

  /** The tasks of all batches. Each batch is read when the iterator reaches it. */
  Iterable<FileScanTask> tasks();

  /** Writes the body of the REST response to {@code planTableScan}. */
  void writeJson(OutputStream out) throws IOException;
}
