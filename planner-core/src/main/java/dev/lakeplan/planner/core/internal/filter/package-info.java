/**
 * Filters, bound to a schema and run over columns. Each stage keeps what Iceberg's evaluator for
 * that stage keeps, so that both planners find the same files.
 */
@NullMarked
package dev.lakeplan.planner.core.internal.filter;

import org.jspecify.annotations.NullMarked;
