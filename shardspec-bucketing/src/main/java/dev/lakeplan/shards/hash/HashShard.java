package dev.lakeplan.shards.hash;

import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.lakeplan.shards.spi.Domain;
import dev.lakeplan.shards.spi.ShardSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A published hash bucket. It prunes only where every dimension is held to point values. */
@JsonTypeName("hashed")
public record HashShard(
    int partitionNum,
    int partitions,
    int bucketId,
    int numBuckets,
    List<String> partitionDimensions,
    String partitionFunction)
    implements ShardSpec {
  private static final int MAX_KEYS = 1_000;

  @Override
  public int numCorePartitions() {
    return partitions;
  }

  @Override
  public List<String> domainDimensions() {
    return partitionDimensions;
  }

  @Override
  public boolean possibleInDomain(Map<String, Domain> domains) {
    if (!HashScheme.FUNCTION.equals(partitionFunction)
        || partitionDimensions.isEmpty()
        || bucketId < 0
        || bucketId >= numBuckets) {
      return true;
    }
    List<List<@Nullable String>> choices = new ArrayList<>();
    long keys = 1;
    for (String dimension : partitionDimensions) {
      Optional<List<@Nullable String>> points =
          Optional.ofNullable(domains.get(dimension)).flatMap(Domain::points);
      keys *= points.map(List::size).orElse(1);
      if (points.isEmpty() || keys > MAX_KEYS) {
        return true;
      }
      choices.add(points.get());
    }
    for (int number = 0; number < keys; number++) {
      List<@Nullable String> key = new ArrayList<>();
      int rest = number;
      for (List<@Nullable String> values : choices) {
        key.add(values.get(rest % values.size()));
        rest /= values.size();
      }
      if (HashScheme.bucketOf(key, numBuckets) == bucketId) {
        return true;
      }
    }
    return false;
  }
}
