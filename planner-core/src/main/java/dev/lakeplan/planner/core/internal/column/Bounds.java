package dev.lakeplan.planner.core.internal.column;

import dev.lakeplan.planner.internal.Weighed;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntPredicate;

/**
 * What a column's statistics prove about each file. A row is in one of the sets only where that is
 * sure, and a bound is present only where it can be trusted.
 */
@SuppressWarnings("ArrayRecordComponent") // Sets of rows, which are never compared or changed.
public record Bounds(
    Keys lower, Keys upper, long[] onlyNulls, long[] noNulls, long[] onlyNaNs, long[] noNaNs)
    implements Weighed {
  /** Reads a column's statistics as one scan sees them. */
  public static Bounds of(ColumnStats stats, Reading reading) {
    BytesColumn none = BytesColumn.absent(stats.lower().rows());
    Keys lower = Keys.of(reading.preservesOrder() ? stats.lower() : none, reading);
    Keys upper = Keys.of(reading.preservesOrder() ? stats.upper() : none, reading);
    IntPredicate ordered =
        row -> !lower.has(row) || !upper.has(row) || lower.compare(row, upper, row) <= 0;
    // Old writers let NaN into a lower bound. Writers disagree on the order of UUIDs, and bounds
    // that are inverted in ours were taken in the other.
    boolean uuid = reading.order() == ValueOrder.UUID;
    boolean floating = reading.order() == ValueOrder.FLOATING;
    return new Bounds(
        uuid
            ? lower.retaining(ordered)
            : floating ? lower.retaining(row -> !lower.isNaN(row)) : lower,
        uuid ? upper.retaining(ordered) : upper,
        stats.valueCounts().rowsEqualTo(stats.nullCounts()),
        stats.nullCounts().rowsEqualTo(0),
        stats.valueCounts().rowsEqualTo(stats.nanCounts()),
        floating ? stats.nanCounts().rowsEqualTo(0) : Bits.all(lower.rows()));
  }

  /** The bounds of the whole manifest, as if it were one file. */
  public Bounds summary() {
    long[] bounded = Bits.all(lower.rows());
    for (int word = 0; word < bounded.length; word++) {
      bounded[word] &= ~onlyNulls[word] | noNulls[word];
    }
    return new Bounds(
        lower.extreme(bounded, -1),
        upper.extreme(bounded, 1),
        inAll(onlyNulls),
        inAll(noNulls),
        inAll(onlyNaNs),
        inAll(noNaNs));
  }

  /** The summaries of many manifests, as bounds with a row for each. */
  public static Bounds stack(List<Bounds> summaries, Reading reading) {
    Function<Function<Bounds, long[]>, long[]> flags =
        flag -> Bits.matching(summaries.size(), row -> Bits.get(flag.apply(summaries.get(row)), 0));
    return new Bounds(
        Keys.stack(summaries.stream().map(Bounds::lower).toList(), reading.order()),
        Keys.stack(summaries.stream().map(Bounds::upper).toList(), reading.order()),
        flags.apply(Bounds::onlyNulls),
        flags.apply(Bounds::noNulls),
        flags.apply(Bounds::onlyNaNs),
        flags.apply(Bounds::noNaNs));
  }

  private long[] inAll(long[] rows) {
    return Bits.count(rows) == lower.rows() ? Bits.all(1) : Bits.none(1);
  }

  @Override
  public long heapBytes() {
    return 104 + lower.heapBytes() + upper.heapBytes() + onlyNulls.length * 32L;
  }
}
