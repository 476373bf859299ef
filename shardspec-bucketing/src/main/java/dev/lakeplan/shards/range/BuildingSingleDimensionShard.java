package dev.lakeplan.shards.range;

import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.lakeplan.shards.spi.BuildingShardSpec;
import org.jspecify.annotations.Nullable;

/** A range of one column that has rows. */
@JsonTypeName("building_single_dim")
public record BuildingSingleDimensionShard(
    int bucketId, String dimension, @Nullable String start, @Nullable String end, int partitionNum)
    implements BuildingShardSpec {
  @Override
  public SingleDimensionShard convert(int numCorePartitions) {
    return new SingleDimensionShard(dimension, start, end, partitionNum, numCorePartitions);
  }
}
