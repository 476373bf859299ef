package dev.lakeplan.planner.core.internal.column;

import dev.lakeplan.iceberg.internal.avro.LittleEndian;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.UUID;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * How values in Iceberg's binary form compare. Each maps to a long key in the same order. Where the
 * order is not exact, equal keys leave the comparison to the whole values.
 *
 * <p>An order also reads the narrower forms that a column had before it was promoted.
 */
public enum ValueOrder {
  INTEGER(true),
  MICROS(true),
  NANOS(true),
  FLOATING(true),
  DECIMAL(false),
  /** Strings compare by code point, which is the order of their UTF-8 bytes. */
  BYTES(false),
  /** As in Iceberg's Java library: by two signed halves. */
  UUID(false),
  /** Nested, variant and geospatial values, whose bounds say nothing to a comparison. */
  NONE(true);

  private static final long MICROS_PER_DAY = 86_400_000_000L;
  private static final long MAX_DAYS_IN_NANOS = Long.MAX_VALUE / (MICROS_PER_DAY * 1000);
  static final long NAN_KEY = Double.doubleToLongBits(Double.NaN);

  private final boolean exact;

  ValueOrder(boolean exact) {
    this.exact = exact;
  }

  /** The order of a type's values. */
  public static ValueOrder of(Type type) {
    return switch (type.typeId()) {
      case BOOLEAN, INTEGER, LONG, DATE, TIME -> INTEGER;
      case TIMESTAMP -> MICROS;
      case TIMESTAMP_NANO -> NANOS;
      case FLOAT, DOUBLE -> FLOATING;
      case DECIMAL -> DECIMAL;
      case STRING, BINARY, FIXED -> BYTES;
      case UUID -> UUID;
      default -> NONE;
    };
  }

  boolean isExact() {
    return exact;
  }

  /** Whether the bytes are a value of this order. */
  public boolean accepts(byte[] bytes, int from, int to) {
    int length = to - from;
    return switch (this) {
      case INTEGER -> length == 8 || length == 4 || length == 1;
      case FLOATING -> length == 8 || length == 4;
      case MICROS, NANOS ->
          length == 8
              || (length == 4
                  && Math.abs((long) LittleEndian.getInt(bytes, from)) <= MAX_DAYS_IN_NANOS);
      case DECIMAL -> length > 0;
      case BYTES -> true;
      case UUID -> length == 16;
      case NONE -> false;
    };
  }

  long key(byte[] bytes, int from, int to) {
    int length = to - from;
    return switch (this) {
      case INTEGER -> integer(bytes, from, length);
      case MICROS -> integer(bytes, from, length) * (length == 4 ? MICROS_PER_DAY : 1);
      case NANOS -> integer(bytes, from, length) * (length == 4 ? MICROS_PER_DAY * 1000 : 1);
      case FLOATING -> floatingKey(floating(bytes, from, length));
      case DECIMAL -> saturated(bytes, from, to);
      case BYTES -> leadingBytes(bytes, from, to) ^ Long.MIN_VALUE;
      case UUID -> leadingBytes(bytes, from, to);
      case NONE -> 0;
    };
  }

  private static long floatingKey(double value) {
    long bits = Double.doubleToLongBits(value);
    return bits ^ ((bits >> 63) >>> 1);
  }

  /**
   * The keys of a column whose values all have eight bytes, if this order takes them as they are.
   * One copy is quick even before the JIT has seen this code, as after a restart.
   */
  long @Nullable [] keysAtOnce(BytesColumn values) {
    if (!exact || this == NONE || values.width() != Long.BYTES) {
      return null;
    }
    long[] keys = new long[values.rows()];
    ByteBuffer.wrap(values.data()).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer().get(keys);
    if (this == FLOATING) {
      Arrays.setAll(keys, row -> floatingKey(Double.longBitsToDouble(keys[row])));
    }
    return keys;
  }

  /** A key as a number, where distances between values mean something, and otherwise NaN. */
  double asNumber(long key) {
    return switch (this) {
      case INTEGER, MICROS, NANOS, DECIMAL, UUID -> (double) key;
      case FLOATING -> Double.longBitsToDouble(key ^ ((key >> 63) >>> 1));
      case BYTES, NONE -> Double.NaN;
    };
  }

  /** Compares two values that this order accepts. */
  public int compare(
      byte[] left, int leftFrom, int leftTo, byte[] right, int rightFrom, int rightTo) {
    if (this == BYTES) {
      return Arrays.compareUnsigned(left, leftFrom, leftTo, right, rightFrom, rightTo);
    }
    long key = key(left, leftFrom, leftTo);
    int byKey = Long.compare(key, key(right, rightFrom, rightTo));
    if (byKey != 0 || exact) {
      return byKey;
    }
    if (this == UUID) {
      return Long.compare(
          leadingBytes(left, leftFrom + 8, leftTo), leadingBytes(right, rightFrom + 8, rightTo));
    }
    if (key != Long.MIN_VALUE && key != Long.MAX_VALUE) {
      return 0;
    }
    return new BigInteger(left, leftFrom, leftTo - leftFrom)
        .compareTo(new BigInteger(right, rightFrom, rightTo - rightFrom));
  }

  /** Compares two whole arrays. */
  public int compare(byte[] left, byte[] right) {
    return compare(left, 0, left.length, right, 0, right.length);
  }

  private static long integer(byte[] bytes, int from, int length) {
    return switch (length) {
      case 8 -> LittleEndian.getLong(bytes, from);
      case 4 -> LittleEndian.getInt(bytes, from);
      default -> bytes[from] == 0 ? 0 : 1;
    };
  }

  static double floating(byte[] bytes, int from, int length) {
    return length == 4
        ? Float.intBitsToFloat(LittleEndian.getInt(bytes, from))
        : Double.longBitsToDouble(LittleEndian.getLong(bytes, from));
  }

  /** A big-endian two's complement number, or the nearest long. */
  private static long saturated(byte[] bytes, int from, int to) {
    long value = bytes[from];
    for (int i = from + 1; i < to; i++) {
      if ((value << 8) >> 8 != value) {
        return value < 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
      }
      value = (value << 8) | (bytes[i] & 0xFF);
    }
    return value;
  }

  /** The first eight bytes, big-endian, padded with zeros. */
  private static long leadingBytes(byte[] bytes, int from, int to) {
    if (to - from >= 8) {
      return Long.reverseBytes(LittleEndian.getLong(bytes, from));
    }
    long value = 0;
    for (int i = from; i < to; i++) {
      value |= (bytes[i] & 0xFFL) << (56 - 8 * (i - from));
    }
    return value;
  }
}
