/** A scan from request to plan: snapshots, selection, deletes, batches and plan-tasks. */
@NullMarked
package dev.lakeplan.planner.core.internal.scan;

import org.jspecify.annotations.NullMarked;
