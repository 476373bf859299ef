package dev.lakeplan.planner.core.internal.column;

import java.util.Arrays;
import java.util.List;
import java.util.function.ToIntFunction;
import org.apache.iceberg.types.Type;

/** A literal, ready to be compared with {@link Keys}. */
public final class Probe {
  final byte[] bytes;
  final long key;

  /** Prepares a value that is in Iceberg's Java representation of the type. */
  public Probe(Type type, Object value) {
    this.bytes = Reading.encode(type, value);
    this.key = ValueOrder.of(type).key(bytes, 0, bytes.length);
  }

  /** The value in Iceberg's binary form. It must not be changed. */
  public byte[] bytes() {
    return bytes;
  }

  /**
   * The place of the first of the sorted literals that is not less than a value.
   *
   * @param value compares that value with a literal
   */
  public static int firstNotBelow(List<Probe> sorted, ToIntFunction<Probe> value) {
    int low = 0;
    int high = sorted.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (value.applyAsInt(sorted.get(middle)) > 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** The value as {@link Keys#asNumber} would give it. */
  public double asNumber(ValueOrder order) {
    return order.asNumber(key);
  }

  /** Whether the given bytes start with this value. */
  public boolean isPrefixOf(byte[] value, int from, int to) {
    return to - from >= bytes.length
        && Arrays.equals(value, from, from + bytes.length, bytes, 0, bytes.length);
  }
}
