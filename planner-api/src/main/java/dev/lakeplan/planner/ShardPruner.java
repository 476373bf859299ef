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
}
