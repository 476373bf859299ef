package dev.lakeplan.planner.core.oracle;

import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.expressions.Expression;

/**
 * A task as a client ends up with it.
 *
 * @param sent the residual as the planner gave it, before the client evaluated it again
 */
record Received(DataFile file, List<DeleteFile> deletes, Expression sent, Expression residual) {

  static Received of(FileScanTask task) {
    return new Received(task.file(), task.deletes(), task.residual(), task.residual());
  }
}
