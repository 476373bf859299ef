/** Shards by a hash of some columns, as Druid computes it. It is not Iceberg's bucket transform. */
@NullMarked
package dev.lakeplan.shards.hash;

import org.jspecify.annotations.NullMarked;
