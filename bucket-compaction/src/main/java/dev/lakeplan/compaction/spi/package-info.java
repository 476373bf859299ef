/** What a table format implements, so that its data files can be compacted. */
@NullMarked
package dev.lakeplan.compaction.spi;

import org.jspecify.annotations.NullMarked;
