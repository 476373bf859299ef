package dev.lakeplan.format.iceberg.internal;

import dev.lakeplan.planner.ScanPlanner;
import org.apache.iceberg.Table;

/** The port of a table that has a query log. */
public interface QueriedTable extends IndexedTable {

  /** The table as of its last commit, read-only. */
  Table current();

  /** What plans its scans. */
  ScanPlanner planner();
}
