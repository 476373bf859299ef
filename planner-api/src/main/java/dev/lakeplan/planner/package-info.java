/**
 * What a user of the planner compiles against. Start at {@link dev.lakeplan.planner.ScanPlanner}.
 */
@NullMarked
package dev.lakeplan.planner;

import org.jspecify.annotations.NullMarked;
