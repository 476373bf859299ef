package dev.lakeplan.compaction.spi;

import java.util.List;
import java.util.Map;

/**
 * The whole of a job. It names no file, so its size does not depend on the table's.
 *
 * @param id 16 hex digits, by which its files and its commit are known
 * @param manual whether any gain is worth a rewrite, and not only a large one
 * @param partitions alternatives, each with some partition fields' values; none for all
 */
public record CompactionSpec(
    String id,
    String table,
    Pin pin,
    boolean manual,
    List<Map<String, String>> partitions,
    long targetFileBytes,
    boolean dryRun) {
  /** The table as every sub-task sees it. */
  public record Pin(long snapshotId, long schemaId) {}
}
