package dev.lakeplan.manifestsort.spi;

import java.util.List;
import java.util.Optional;

/** An order for manifest entries, found by {@link java.util.ServiceLoader}. */
public interface ManifestSortOrder {
  /** What users call it. They give an argument after a colon, as in {@code column:user_id}. */
  String name();

  /** What its argument is, such as {@code NAME}; empty if it takes none. */
  default Optional<String> argument() {
    return Optional.empty();
  }

  /**
   * The fields that entries are sorted by, the most significant first.
   *
   * @param argument empty exactly if it takes none
   * @throws IllegalArgumentException if the order does not suit the table
   */
  List<KeyField> key(TableLayout table, String argument);
}
