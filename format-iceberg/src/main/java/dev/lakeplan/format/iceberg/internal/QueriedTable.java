package dev.lakeplan.format.iceberg.internal;

import dev.lakeplan.planner.ScanPlanner;

/** The port of a table that has a query log. */
public interface QueriedTable extends IndexedTable {

  /** What plans its scans. */
  ScanPlanner planner();
}
