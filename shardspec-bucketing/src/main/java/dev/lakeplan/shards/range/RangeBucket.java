package dev.lakeplan.shards.range;

import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.lakeplan.shards.spi.BucketNumberedShardSpec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A range of tuples. A null end is open. */
@JsonTypeName("bucket_range")
public record RangeBucket(
    int bucketId,
    List<String> dimensions,
    @Nullable List<@Nullable String> start,
    @Nullable List<@Nullable String> end)
    implements BucketNumberedShardSpec {
  @Override
  public BuildingRangeShard convert(int partitionId) {
    return new BuildingRangeShard(bucketId, dimensions, start, end, partitionId);
  }
}
