package dev.lakeplan.shards.range;

import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.lakeplan.shards.spi.BuildingShardSpec;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A range of tuples that has rows. */
@JsonTypeName("building_range")
public record BuildingRangeShard(
    int bucketId,
    List<String> dimensions,
    @Nullable List<@Nullable String> start,
    @Nullable List<@Nullable String> end,
    int partitionNum)
    implements BuildingShardSpec {
  @Override
  public RangeShard convert(int numCorePartitions) {
    return new RangeShard(dimensions, start, end, partitionNum, numCorePartitions);
  }
}
