/** A branch of an Iceberg table as a log of snapshots. */
@NullMarked
package dev.lakeplan.lookahead.iceberg;

import org.jspecify.annotations.NullMarked;
