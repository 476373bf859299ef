package dev.lakeplan.planner.core.internal.filter;

import dev.lakeplan.iceberg.internal.manifest.ListedManifest;
import dev.lakeplan.iceberg.internal.manifest.ListedManifest.PartitionSummary;
import dev.lakeplan.planner.core.internal.column.Bounds;
import dev.lakeplan.planner.core.internal.column.BytesColumn;
import dev.lakeplan.planner.core.internal.column.ColumnStats;
import dev.lakeplan.planner.core.internal.column.LongColumn;
import dev.lakeplan.planner.core.internal.column.Probe;
import dev.lakeplan.planner.core.internal.column.Reading;
import dev.lakeplan.planner.core.internal.column.ValueOrder;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import org.apache.iceberg.expressions.Expression.Operation;
import org.jspecify.annotations.Nullable;

/** Skips manifests by the partition ranges in their list, as {@code ManifestEvaluator} would. */
public final class PartitionRangePruning {
  private PartitionRangePruning() {}

  /** The range of the partition field at a place, if the manifest may be skipped by it. */
  static @Nullable PartitionSummary rangeOf(ListedManifest manifest, int place, Reading reading) {
    if (place >= manifest.partitions().size()) {
      return null;
    }
    PartitionSummary range = manifest.partitions().get(place);
    // A data file in a null or NaN partition can be planned though no range covers it, and must not
    // then lose its deletes.
    return manifest.holdsDeletes() && (range.hasNull() || mayHaveNaN(range, reading.order()))
        ? null
        : range;
  }

  /**
   * Whether a data manifest may have one of some values, in their order, at a place in its spec.
   */
  public static boolean mayHoldAny(
      ListedManifest manifest, int place, ValueOrder order, NavigableSet<byte[]> values) {
    PartitionSummary range =
        place < manifest.partitions().size() ? manifest.partitions().get(place) : null;
    if (range == null
        || range.lower() == null
        || range.upper() == null
        || !areOrdered(order, range.lower(), range.upper())) {
      return true;
    }
    return !values.subSet(range.lower(), true, range.upper(), true).isEmpty();
  }

  /** The ranges of one spec's partition field, with a row per manifest. */
  public static Bounds asBounds(
      List<ListedManifest> manifests, int specId, int place, Reading reading) {
    List<Optional<PartitionSummary>> ranges =
        manifests.stream()
            .map(
                manifest ->
                    Optional.ofNullable(
                            manifest.specId() == specId ? rangeOf(manifest, place, reading) : null)
                        .filter(
                            range ->
                                range.lower() != null
                                    && range.upper() != null
                                    && areOrdered(reading.order(), range.lower(), range.upper())))
            .toList();
    LongColumn counts = LongColumn.absent(ranges.size());
    BytesColumn lower =
        BytesColumn.of(
            ranges.size(), row -> ranges.get(row).map(PartitionSummary::lower).orElse(null));
    BytesColumn upper =
        BytesColumn.of(
            ranges.size(), row -> ranges.get(row).map(PartitionSummary::upper).orElse(null));
    return Bounds.of(new ColumnStats(counts, counts, counts, counts, lower, upper), reading);
  }

  private static boolean mayHaveNaN(PartitionSummary range, ValueOrder order) {
    return order == ValueOrder.FLOATING && !Boolean.FALSE.equals(range.hasNaN());
  }

  static boolean mayMatch(Comparison test, PartitionSummary range) {
    if (test.reading().transform() != null) {
      return true;
    }
    ValueOrder order = test.reading().order();
    boolean mayHaveNaN = mayHaveNaN(range, order);
    byte[] lower = range.lower();
    byte[] upper = range.upper();
    if (test.op() == Operation.IS_NULL || test.op() == Operation.IS_NAN) {
      return test.op() == Operation.IS_NULL ? range.hasNull() : mayHaveNaN;
    }
    if (lower == null && upper == null) {
      return mayMatchWithoutBounds(test.op(), range, mayHaveNaN);
    }
    if (lower == null || upper == null || !areOrdered(order, lower, upper)) {
      return true;
    }
    return switch (test.op()) {
      case NOT_NULL, NOT_NAN -> true;
      case LT -> order.compare(lower, test.literal().bytes()) < 0;
      case LT_EQ -> order.compare(lower, test.literal().bytes()) <= 0;
      case GT -> order.compare(upper, test.literal().bytes()) > 0;
      case GT_EQ -> order.compare(upper, test.literal().bytes()) >= 0;
      case EQ, IN -> holdsAny(order, lower, upper, test.literals());
      case NOT_EQ, NOT_IN ->
          range.hasNull()
              || mayHaveNaN
              || order.compare(lower, upper) != 0
              || !holdsAny(order, lower, upper, test.literals());
      case STARTS_WITH ->
          order.compare(upper, test.literal().bytes()) >= 0
              && (order.compare(lower, test.literal().bytes()) <= 0 || startsWith(lower, test));
      case NOT_STARTS_WITH ->
          range.hasNull() || !startsWith(lower, test) || !startsWith(upper, test);
      default -> throw test.notAPredicate();
    };
  }

  /** Bounds are absent when every value is null or NaN, or when the writer left them out. */
  private static boolean mayMatchWithoutBounds(
      Operation op, PartitionSummary range, boolean mayHaveNaN) {
    if (!range.hasNull() && !Boolean.TRUE.equals(range.hasNaN())) {
      return true;
    }
    return switch (op) {
      case NOT_NULL -> mayHaveNaN;
      case NOT_NAN -> range.hasNull();
      case NOT_EQ, NOT_IN, NOT_STARTS_WITH -> true;
      default -> false;
    };
  }

  private static boolean areOrdered(ValueOrder order, byte[] lower, byte[] upper) {
    return order.accepts(lower, 0, lower.length)
        && order.accepts(upper, 0, upper.length)
        && order.compare(lower, upper) <= 0;
  }

  private static boolean holdsAny(
      ValueOrder order, byte[] lower, byte[] upper, List<Probe> sorted) {
    int first = Probe.firstNotBelow(sorted, literal -> order.compare(lower, literal.bytes()));
    return first < sorted.size() && order.compare(upper, sorted.get(first).bytes()) >= 0;
  }

  private static boolean startsWith(byte[] value, Comparison test) {
    return test.literal().isPrefixOf(value, 0, value.length);
  }
}
