package dev.lakeplan.shards.range;

import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.lakeplan.shards.spi.BucketNumberedShardSpec;
import org.jspecify.annotations.Nullable;

/** A range of one column. A null end is open. */
@JsonTypeName("bucket_single_dim")
public record SingleDimensionBucket(
    int bucketId, String dimension, @Nullable String start, @Nullable String end)
    implements BucketNumberedShardSpec {
  @Override
  public BuildingSingleDimensionShard convert(int partitionId) {
    return new BuildingSingleDimensionShard(bucketId, dimension, start, end, partitionId);
  }
}
