/** Matches delete files to data files, by the rules of Iceberg's specification. */
@NullMarked
package dev.lakeplan.planner.core.internal.deletes;

import org.jspecify.annotations.NullMarked;
