package dev.lakeplan.planner;

import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.iceberg.expressions.Expression;

/** A hook by which a planner leaves out files whose names prove more than their statistics do. */
@FunctionalInterface
public interface ShardPruner {
  /** Knows no shards. */
  ShardPruner NONE = (properties, filter) -> Optional.empty();

  /**
   * A test of whether the file at a location may hold a matching row. It must keep a file that it
   * is unsure of, and be safe for concurrent use. It is empty if it would keep all, which spares
   * the planner reading their paths.
   *
   * @param filter bound, and without NOT
   */
  Optional<Predicate<String>> forScan(Map<String, String> tableProperties, Expression filter);

  /** The shard that a file is, if any. A compaction keeps its core set together. */
  default Optional<Shard> shardOf(String location) {
    return Optional.empty();
  }

  /** A file of a core set, which is all that one load published in one partition. */
  interface Shard {
    /** The load's id. */
    String load();

    /** Its id in the core set. */
    int partitionNum();

    /** The size of the core set. */
    int numCorePartitions();

    /**
     * Its spec as text; empty if unknown. What is true of two files with one spec is true of their
     * union.
     */
    String spec();

    /**
     * The name for a file with this spec, in a load whose id is 16 hex digits, and unique by a
     * number.
     */
    String fileName(String newLoad, int file);
  }
}
