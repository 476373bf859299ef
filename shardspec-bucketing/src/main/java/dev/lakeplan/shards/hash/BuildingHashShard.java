package dev.lakeplan.shards.hash;

import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.lakeplan.shards.spi.BuildingShardSpec;
import java.util.List;

/** A hash bucket that has rows. */
@JsonTypeName("building_hashed")
public record BuildingHashShard(
    int partitionId,
    int bucketId,
    int numBuckets,
    List<String> partitionDimensions,
    String partitionFunction)
    implements BuildingShardSpec {
  @Override
  public HashShard convert(int numCorePartitions) {
    return new HashShard(
        partitionId,
        numCorePartitions,
        bucketId,
        numBuckets,
        partitionDimensions,
        partitionFunction);
  }
}
