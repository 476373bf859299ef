/** What ingestion and pruning share about stored shards. It is not API. */
@NullMarked
package dev.lakeplan.shards.iceberg.internal;

import org.jspecify.annotations.NullMarked;
