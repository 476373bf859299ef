package dev.lakeplan.compaction;

import dev.lakeplan.compaction.spi.Tally;
import org.jspecify.annotations.Nullable;

/**
 * What a compaction did, or in a dry run would do.
 *
 * @param snapshotId null if nothing was committed
 */
public record CompactReport(
    String table,
    boolean dryRun,
    Tally compacted,
    long removedDeleteFiles,
    @Nullable Long snapshotId) {}
