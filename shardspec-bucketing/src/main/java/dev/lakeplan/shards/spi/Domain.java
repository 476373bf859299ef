package dev.lakeplan.shards.spi;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The values that a filter allows in one column, in the order of its type, with null first. */
public interface Domain {
  /** The values, if the filter names each of them. */
  Optional<List<@Nullable String>> points();

  /** Whether it allows a value. */
  boolean contains(@Nullable String value);

  /** Whether it may allow one that is greater than the first and less than the second. */
  boolean hasBetween(@Nullable String low, @Nullable String high);

  /** Whether it may allow a greater one. */
  boolean hasAbove(@Nullable String value);

  /** Whether it may allow a lesser one. */
  boolean hasBelow(@Nullable String value);
}
