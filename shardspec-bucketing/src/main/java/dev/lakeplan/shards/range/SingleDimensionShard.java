package dev.lakeplan.shards.range;

import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.lakeplan.shards.spi.Domain;
import dev.lakeplan.shards.spi.ShardSpec;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A published range of one column. */
@JsonTypeName("single")
public record SingleDimensionShard(
    String dimension,
    @Nullable String start,
    @Nullable String end,
    int partitionNum,
    int numCorePartitions)
    implements ShardSpec {
  @Override
  public List<String> domainDimensions() {
    return List.of(dimension);
  }

  @Override
  public boolean possibleInDomain(Map<String, Domain> domains) {
    return new RangeShard(
            domainDimensions(),
            start == null ? null : List.of(start),
            end == null ? null : List.of(end),
            partitionNum,
            numCorePartitions)
        .possibleInDomain(domains);
  }
}
