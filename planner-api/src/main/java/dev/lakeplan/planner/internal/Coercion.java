package dev.lakeplan.planner.internal;

import org.jspecify.annotations.Nullable;

/** A literal as a value of a column's type, or as the two values that it falls between. */
public sealed interface Coercion {
  /** The literal equals this value. */
  record Exact(Object value) implements Coercion {}

  /** No value equals the literal. A neighbour is null where the type's range ends first. */
  record Between(@Nullable Object below, @Nullable Object above) implements Coercion {}
}
