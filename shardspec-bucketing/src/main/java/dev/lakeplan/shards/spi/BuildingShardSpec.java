package dev.lakeplan.shards.spi;

import com.fasterxml.jackson.annotation.JsonTypeInfo;

/** A bucket that has rows and a partition id, while the size of its core set is still open. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
public interface BuildingShardSpec {
  /** The bucket that it came from. */
  int bucketId();

  /** The shard, once all of its interval's are known. */
  ShardSpec convert(int numCorePartitions);
}
