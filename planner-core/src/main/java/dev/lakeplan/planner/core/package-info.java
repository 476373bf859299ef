/** The planner. Start at {@link dev.lakeplan.planner.core.ColumnarPlanner}. */
@NullMarked
package dev.lakeplan.planner.core;

import org.jspecify.annotations.NullMarked;
