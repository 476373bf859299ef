package dev.lakeplan.ingest;

import dev.lakeplan.shards.spi.ShardSpec;
import java.util.List;
import java.util.OptionalLong;

/**
 * What a load published, or in a dry run would publish.
 *
 * @param load the id in its files' names
 * @param dataFiles how many it wrote
 * @param snapshotId empty if nothing was committed
 */
public record IngestReport(
    String table,
    String load,
    boolean dryRun,
    boolean created,
    List<Column> schema,
    List<String> partitioning,
    long rows,
    long rejectedRows,
    int partitions,
    int dataFiles,
    List<Shard> shards,
    OptionalLong snapshotId) {
  /** A column of the table. */
  public record Column(String name, String type) {}

  /** A shard, which is one file. */
  public record Shard(String partition, ShardSpec shardSpec, long rows, String filePath) {}
}
