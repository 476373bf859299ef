package dev.lakeplan.batch;

import java.math.BigInteger;
import java.nio.ByteBuffer;

/**
 * Values as bytes whose unsigned order is that of the values, with null first. None is the start of
 * another of its type, so a tuple's key is its values' keys end to end.
 */
public final class SortKeys {
  private static final int NOT_NEGATIVE = 0x20;
  private static final int BYTES = 0x30;

  private SortKeys() {}

  /** The key before every value's. */
  public static byte[] ofNull() {
    return new byte[] {0};
  }

  /** A key after every value's. */
  public static byte[] last() {
    return new byte[] {-1};
  }

  /**
   * A number's key: the fewest bytes that hold it, after one that tells their count and its sign.
   */
  public static byte[] of(long value) {
    int length = (Long.SIZE + 7 - Long.numberOfLeadingZeros(value < 0 ? ~value : value)) / 8;
    byte[] key = new byte[1 + length];
    key[0] = (byte) (value < 0 ? NOT_NEGATIVE - 1 - length : NOT_NEGATIVE + length);
    for (int i = 0; i < length; i++) {
      key[length - i] = (byte) (value >> (8 * i));
    }
    return key;
  }

  /** A key in the order of {@link Double#compare}. */
  public static byte[] of(double value) {
    long bits = Double.doubleToLongBits(value);
    return of(bits < 0 ? bits ^ Long.MAX_VALUE : bits);
  }

  /** The key of a number of up to 128 bits. */
  public static byte[] of(BigInteger value) {
    return join(
        of(value.shiftRight(Long.SIZE).longValue()), of(value.longValue() ^ Long.MIN_VALUE));
  }

  /** A key in unsigned order, which for UTF-8 is that of code points. */
  public static byte[] of(byte[] value) {
    int zeros = 0;
    for (byte each : value) {
      zeros += each == 0 ? 1 : 0;
    }
    // Two zeros end it, so a zero inside is followed by 0xFF.
    byte[] key = new byte[1 + value.length + zeros + 2];
    key[0] = BYTES;
    int at = 1;
    for (byte each : value) {
      key[at++] = each;
      if (each == 0) {
        key[at++] = -1;
      }
    }
    return key;
  }

  /** The key of a tuple. */
  public static byte[] join(byte[]... keys) {
    int length = 0;
    for (byte[] key : keys) {
      length += key.length;
    }
    ByteBuffer joined = ByteBuffer.allocate(length);
    for (byte[] key : keys) {
      joined.put(key);
    }
    return joined.array();
  }
}
