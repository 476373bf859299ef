/** Immutable columns, their stored form, and the order-preserving keys that filters run over. */
@NullMarked
package dev.lakeplan.planner.core.internal.column;

import org.jspecify.annotations.NullMarked;
