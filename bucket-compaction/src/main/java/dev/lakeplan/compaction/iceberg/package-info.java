/** Compaction of Iceberg tables. */
@NullMarked
package dev.lakeplan.compaction.iceberg;

import org.jspecify.annotations.NullMarked;
