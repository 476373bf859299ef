package dev.lakeplan.upkeep.internal.advice;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/** Measures how far the ranges of some files, or of some manifests, keep values apart. */
final class Overlap {

  private static final int PROBES = 64;

  private record Range(Object lower, Object upper) {}

  private final Type type;
  private final Comparator<Object> order;
  private final List<Range> ranges = new ArrayList<>();
  private int unbounded;

  Overlap(Type type) {
    this.type = type;
    this.order = Comparators.forType(type.asPrimitiveType());
  }

  /** Whether values of a type have bounds that can be compared. */
  static boolean suits(Type type) {
    return type.isPrimitiveType()
        && !Set.of(Type.TypeID.GEOMETRY, Type.TypeID.GEOGRAPHY, Type.TypeID.UNKNOWN)
            .contains(type.typeId());
  }

  void add(@Nullable ByteBuffer lower, @Nullable ByteBuffer upper) {
    if (lower == null || upper == null) {
      unbounded++;
      return;
    }
    try {
      ranges.add(
          new Range(
              Conversions.fromByteBuffer(type, lower), Conversions.fromByteBuffer(type, upper)));
    } catch (RuntimeException notOfThisType) {
      unbounded++;
    }
  }

  int size() {
    return ranges.size() + unbounded;
  }

  int unbounded() {
    return unbounded;
  }

  /**
   * The share of the ranges that hold a given value: 1 if each holds all, and one in their number
   * if they are sorted. Two ranges that each cover a share s meet with a chance of 1 - (1 - s)².
   */
  double spread() {
    long pairs = 0;
    long met = 0;
    for (int i = 0; i < ranges.size(); i += 1 + ranges.size() / PROBES) {
      for (Range other : ranges) {
        pairs++;
        met += meet(ranges.get(i), other) ? 1 : 0;
      }
    }
    double bounded = pairs == 0 ? 0 : ranges.size() * (1 - Math.sqrt(1 - (double) met / pairs));
    return Math.min(1, (unbounded + Math.max(1, bounded)) / Math.max(1, size()));
  }

  /** Neighbours in a sorted run may share an end. */
  private boolean meet(Range left, Range right) {
    return (order.compare(left.lower, right.upper) < 0
            && order.compare(right.lower, left.upper) < 0)
        || (order.compare(left.lower, right.lower) == 0
            && order.compare(left.upper, right.upper) == 0);
  }
}
