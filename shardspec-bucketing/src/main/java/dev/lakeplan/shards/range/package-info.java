/** Shards by ranges of one column or several. A range includes its start, and nulls come first. */
@NullMarked
package dev.lakeplan.shards.range;

import org.jspecify.annotations.NullMarked;
