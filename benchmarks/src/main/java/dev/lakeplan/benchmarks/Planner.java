package dev.lakeplan.benchmarks;

import org.apache.iceberg.expressions.Expression;

/** A contender. */
interface Planner {
  /** Plans a scan. Boiling the plan down is not timed. */
  Timed timed(Expression filter);
}
