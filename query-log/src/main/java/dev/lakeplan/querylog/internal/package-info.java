/** Counts a table's scans by the shapes of their filters, and keeps the counts in its folder. */
@NullMarked
package dev.lakeplan.querylog.internal;

import org.jspecify.annotations.NullMarked;
