/** Compacts a table's data files. Start at {@link dev.lakeplan.compaction.Compactor}. */
@NullMarked
package dev.lakeplan.compaction;

import org.jspecify.annotations.NullMarked;
