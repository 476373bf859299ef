package dev.lakeplan.planner.core.internal.filter;

import dev.lakeplan.planner.core.internal.column.Bounds;
import dev.lakeplan.planner.core.internal.column.Reading;
import dev.lakeplan.planner.core.internal.column.ValueOrder;
import dev.lakeplan.planner.core.internal.index.IndexedManifest;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.expressions.Expression.Operation;

/**
 * Estimates which share of some files lies in the ranges that a filter asks for, as if the values
 * were spread evenly between each file's bounds. It serves one thread.
 */
public final class RangeShares {

  private static final double LEAST_SHARE = 1e-6;

  /** What all comparisons on one column leave, from {@code from} up to just before {@code to}. */
  private static final class Range {
    final Reading reading;
    final double step;
    double from = Double.NEGATIVE_INFINITY;
    double to = Double.POSITIVE_INFINITY;
    double bytes;
    double bytesInside;

    Range(Reading reading) {
      this.reading = reading;
      this.step = reading.order() == ValueOrder.FLOATING ? 0 : 1;
    }
  }

  private final Map<Integer, Range> ranges = new HashMap<>();

  /** Finds the comparisons that every matching row must pass. */
  public RangeShares(Condition filter) {
    collect(filter);
  }

  private void collect(Condition condition) {
    if (condition instanceof Condition.Junction junction && junction.all()) {
      junction.parts().forEach(this::collect);
    } else if (condition instanceof Leaf leaf
        && leaf.term().reading().transform() == null
        && !leaf.hasTwoReadings()) {
      Operation op = leaf.op();
      boolean upper = op == Operation.LT || op == Operation.LT_EQ;
      if (upper || op == Operation.GT || op == Operation.GT_EQ) {
        Range range =
            ranges.computeIfAbsent(leaf.term().fieldId(), id -> new Range(leaf.term().reading()));
        double edge =
            leaf.loose().literal().asNumber(range.reading.order())
                + (op == Operation.LT_EQ || op == Operation.GT ? range.step : 0);
        range.from = upper ? range.from : Math.max(range.from, edge);
        range.to = upper ? Math.min(range.to, edge) : range.to;
      }
    }
  }

  /** Counts one file. */
  public void add(IndexedManifest manifest, int entry, long fileBytes) {
    ranges.forEach(
        (fieldId, range) -> {
          Bounds bounds = manifest.bounds(fieldId, range.reading);
          double lower = bounds.lower().asNumber(entry);
          double upper = bounds.upper().asNumber(entry) + range.step;
          double share =
              lower == upper
                  ? 1
                  : (Math.min(upper, range.to) - Math.max(lower, range.from)) / (upper - lower);
          if (Double.isFinite(share)) {
            range.bytes += fileBytes;
            range.bytesInside += fileBytes * Math.max(0, share);
          }
        });
  }

  /**
   * The shares by field id. They are rounded to powers of √2, so that none gives a literal away.
   */
  public Map<Integer, Double> byColumn() {
    Map<Integer, Double> shares = new HashMap<>();
    ranges.forEach(
        (fieldId, range) -> {
          if (range.bytes > 0) {
            double share = Math.max(LEAST_SHARE, range.bytesInside / range.bytes);
            shares.put(fieldId, Math.pow(2, Math.rint(2 * Math.log(share) / Math.log(2)) / 2));
          }
        });
    return shares;
  }
}
