package dev.lakeplan.lookahead.iceberg;

import dev.lakeplan.lookahead.spi.FollowedTable;
import dev.lakeplan.planner.Filter;
import dev.lakeplan.planner.ScanPlanner;
import java.util.function.Supplier;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;

/** Makes Iceberg tables followable. Their files are planned, and filtered, by one planner. */
public final class IcebergLogs {
  private final ScanPlanner planner;

  /** Plans with this planner, which the caller closes. */
  public IcebergLogs(ScanPlanner planner) {
    this.planner = planner;
  }

  /** The main branch of a table from any catalog, unfiltered. */
  public FollowedTable<FileScanTask> of(Table table) {
    return of(table, SnapshotRef.MAIN_BRANCH, Filter.of(Expressions.alwaysTrue()));
  }

  /** A branch of a table from any catalog. The stream refreshes the handle. */
  public FollowedTable<FileScanTask> of(Table table, String branch, Filter filter) {
    return of(
        () -> {
          table.refresh();
          return table;
        },
        branch,
        filter);
  }

  /**
   * A branch of whatever table a source gives.
   *
   * @param latest the table as of its last commit, such as from {@code Warehouse.current} or {@code
   *     HadoopLayout.current}
   * @param filter keeps the files that may hold matching rows, by the table's current column names
   */
  public FollowedTable<FileScanTask> of(Supplier<Table> latest, String branch, Filter filter) {
    return new IcebergLog(new BranchHistory(latest, branch), planner, filter);
  }
}
