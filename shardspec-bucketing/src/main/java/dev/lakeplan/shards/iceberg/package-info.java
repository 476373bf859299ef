/** Shard specs in the names of an Iceberg table's files. */
@NullMarked
package dev.lakeplan.shards.iceberg;

import org.jspecify.annotations.NullMarked;
