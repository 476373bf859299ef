package dev.lakeplan.planner.core.internal.column;

import java.util.Arrays;
import java.util.function.IntPredicate;

/** Sets of rows, as arrays of 64-bit words. */
public final class Bits {
  private Bits() {}

  /** An empty set with room for the given number of rows. */
  public static long[] none(int rows) {
    return new long[(rows + 63) >>> 6];
  }

  /** The set of all rows. */
  public static long[] all(int rows) {
    return range(rows, 0, rows);
  }

  /** The rows from {@code from} up to, and without, {@code to}. */
  public static long[] range(int rows, int from, int to) {
    long[] bits = none(rows);
    if (from < to) {
      int last = (to - 1) >>> 6;
      Arrays.fill(bits, from >>> 6, last + 1, -1L);
      bits[from >>> 6] &= -1L << from;
      bits[last] &= -1L >>> -to;
    }
    return bits;
  }

  /** The rows that pass a test. */
  public static long[] matching(int rows, IntPredicate test) {
    long[] bits = none(rows);
    for (int row = 0; row < rows; row++) {
      if (test.test(row)) {
        set(bits, row);
      }
    }
    return bits;
  }

  /** Those rows of one word that pass a test. */
  public static long filter(int word, long rows, IntPredicate test) {
    long kept = rows;
    for (long rest = rows; rest != 0; rest &= rest - 1) {
      if (!test.test((word << 6) + Long.numberOfTrailingZeros(rest))) {
        kept ^= Long.lowestOneBit(rest);
      }
    }
    return kept;
  }

  /** Removes the rows that fail a test. */
  public static void retain(long[] bits, IntPredicate test) {
    for (int word = 0; word < bits.length; word++) {
      bits[word] = filter(word, bits[word], test);
    }
  }

  public static boolean get(long[] bits, int row) {
    return (bits[row >>> 6] & (1L << row)) != 0;
  }

  public static void set(long[] bits, int row) {
    bits[row >>> 6] |= 1L << row;
  }

  public static void and(long[] into, long[] other) {
    for (int word = 0; word < into.length; word++) {
      into[word] &= other[word];
    }
  }

  public static void andNot(long[] into, long[] other) {
    for (int word = 0; word < into.length; word++) {
      into[word] &= ~other[word];
    }
  }

  public static void or(long[] into, long[] other) {
    for (int word = 0; word < into.length; word++) {
      into[word] |= other[word];
    }
  }

  public static boolean isEmpty(long[] bits) {
    for (long word : bits) {
      if (word != 0) {
        return false;
      }
    }
    return true;
  }

  public static int count(long[] bits) {
    int count = 0;
    for (long word : bits) {
      count += Long.bitCount(word);
    }
    return count;
  }

  /** The rows of a set, in rising order. */
  public static int[] rows(long[] bits) {
    int[] rows = new int[count(bits)];
    int next = 0;
    for (int word = 0; word < bits.length; word++) {
      for (long rest = bits[word]; rest != 0; rest &= rest - 1) {
        rows[next++] = (word << 6) + Long.numberOfTrailingZeros(rest);
      }
    }
    return rows;
  }
}
