package dev.lakeplan.shards.spi;

import java.util.List;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A way of sharding, found by {@link java.util.ServiceLoader}. A key has a value for each
 * dimension.
 */
public interface ShardScheme {
  /** What users call it, as in {@code hash:a,b}. */
  String name();

  /** Its specs of all three stages, each annotated with its {@code JsonTypeName}. */
  List<Class<?>> specTypes();

  /** Whether {@link #layOut} needs quantiles, for which the input is read once more. */
  boolean needsQuantiles();

  /**
   * An interval's buckets, by their ids from 0.
   *
   * @param buckets how many are wanted
   * @param quantiles one more than that, from the least key to the greatest; empty unless needed
   */
  List<BucketNumberedShardSpec> layOut(
      List<String> dimensions, int buckets, List<List<@Nullable String>> quantiles);

  /**
   * Finds each key's bucket id, for one thread.
   *
   * @param sortKey gives bytes whose unsigned order is the typed order of keys
   */
  ToIntFunction<List<@Nullable String>> router(
      List<BucketNumberedShardSpec> buckets, Function<List<@Nullable String>, byte[]> sortKey);
}
