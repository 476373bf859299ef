package dev.lakeplan.manifestsort.spi;

import java.util.List;
import java.util.Optional;

/** What a table's entries can be sorted by. Entries that lack a field are sorted by the others. */
public interface TableLayout {
  /** The partition fields that are not buckets: the current ones, then those of older files. */
  List<KeyField> partitions();

  /** The bucket fields, likewise. */
  List<KeyField> buckets();

  /**
   * A column's lower and upper bound.
   *
   * @throws IllegalArgumentException if there is no such column, or it has no bounds
   */
  List<KeyField> bounds(String column);

  /** Why users may not name an order, if so. */
  default Optional<String> obstacleToChoosing() {
    return Optional.empty();
  }
}
