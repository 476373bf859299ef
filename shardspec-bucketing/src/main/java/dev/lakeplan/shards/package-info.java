/** Shard specs, and the dense partition ids that tell an empty shard from a lost one. */
@NullMarked
package dev.lakeplan.shards;

import org.jspecify.annotations.NullMarked;
