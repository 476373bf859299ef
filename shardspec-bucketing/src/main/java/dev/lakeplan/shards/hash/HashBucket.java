package dev.lakeplan.shards.hash;

import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.lakeplan.shards.spi.BucketNumberedShardSpec;
import java.util.List;

/** A hash bucket. */
@JsonTypeName("bucket_hash")
public record HashBucket(
    int bucketId, int numBuckets, List<String> partitionDimensions, String partitionFunction)
    implements BucketNumberedShardSpec {
  @Override
  public BuildingHashShard convert(int partitionId) {
    return new BuildingHashShard(
        partitionId, bucketId, numBuckets, partitionDimensions, partitionFunction);
  }
}
