package dev.lakeplan.shards;

import dev.lakeplan.shards.spi.BucketNumberedShardSpec;
import dev.lakeplan.shards.spi.BuildingShardSpec;
import dev.lakeplan.shards.spi.ShardSpec;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Gives dense partition ids to the buckets of one interval that have rows. Ids start at 0 in each.
 */
public final class CoreSet {
  private final Map<Integer, BuildingShardSpec> byBucket = new LinkedHashMap<>();

  /** Starts a sequential allocation. */
  public CoreSet() {}

  /** Numbers a bucket on its first use. */
  public BuildingShardSpec allocate(BucketNumberedShardSpec bucket) {
    int next = byBucket.size();
    return byBucket.computeIfAbsent(bucket.bucketId(), id -> bucket.convert(next));
  }

  /** The shards by bucket id, in the order of their partition ids. */
  public Map<Integer, ShardSpec> publish() {
    Map<Integer, ShardSpec> shards = new LinkedHashMap<>();
    byBucket.forEach((bucket, building) -> shards.put(bucket, building.convert(byBucket.size())));
    return shards;
  }

  /**
   * Parallel allocation: numbers in bucket order all that any sub-task has reported, however often.
   */
  public static Map<Integer, ShardSpec> ofReported(Collection<BucketNumberedShardSpec> used) {
    CoreSet set = new CoreSet();
    used.stream()
        .sorted(Comparator.comparingInt(BucketNumberedShardSpec::bucketId))
        .forEachOrdered(set::allocate);
    return set.publish();
  }

  /** Whether shards of one interval and one load are all that were published. */
  public static boolean isComplete(Collection<ShardSpec> shards) {
    Set<Integer> sizes =
        shards.stream().map(ShardSpec::numCorePartitions).collect(Collectors.toSet());
    return sizes.size() == 1
        && missingIds(
                sizes.iterator().next(),
                shards.stream().map(ShardSpec::partitionNum).collect(Collectors.toSet()))
            .isEmpty();
  }

  /** The ids that a core set of a size lacks. */
  public static List<Integer> missingIds(int numCorePartitions, Set<Integer> present) {
    return IntStream.range(0, numCorePartitions)
        .filter(id -> !present.contains(id))
        .boxed()
        .toList();
  }
}
