package dev.lakeplan.planner;

import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.apache.iceberg.FileScanTask;

/** One batch of a plan. */
public interface TaskPage {
  /** The batch as Iceberg's objects, made on this call. Their residuals are never guarded. */
  List<FileScanTask> tasks();

  /** Writes the body of the REST response to {@code fetchScanTasks}, with no object per task. */
  void writeJson(OutputStream out) throws IOException;
}
