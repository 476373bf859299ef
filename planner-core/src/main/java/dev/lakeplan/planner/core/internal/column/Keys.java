package dev.lakeplan.planner.core.internal.column;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * A column as an array of order-preserving longs, so that one loop compares values of any type. The
 * keys of strings start after the prefix that the whole column shares.
 */
public final class Keys {
  private static final int FEWEST_SLICED_ROWS = 32;
  private static final BytesColumn NOT_KEPT = BytesColumn.absent(0);

  private final ValueOrder order;
  private final long[] present;
  private final long[] keys;
  private final byte[] prefix;

  /** The whole values, where keys can tie. */
  private final BytesColumn values;

  private final long least;
  private final long most;

  /** Made on first use, since most columns are wanted only for their summary. It is immutable. */
  private @Nullable BitPlanes planes;

  private Keys(ValueOrder order, long[] present, long[] keys, byte[] prefix, BytesColumn values) {
    this.order = order;
    this.present = present;
    this.keys = keys;
    this.prefix = prefix;
    this.values = order.isExact() ? NOT_KEPT : values;
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    for (int row = 0; row < keys.length; row++) {
      // Without calls, which cost most of the time until this loop is compiled.
      if ((present[row >>> 6] & (1L << row)) != 0) {
        min = keys[row] < min ? keys[row] : min;
        max = keys[row] > max ? keys[row] : max;
      }
    }
    this.least = min;
    this.most = max;
  }

  /** The keys of a stored column. A value that is none of its type counts as absent. */
  public static Keys of(BytesColumn stored, Reading reading) {
    return of(reading.apply(stored), reading.order());
  }

  private static Keys of(BytesColumn values, ValueOrder order) {
    long[] present = values.present().clone();
    long[] atOnce = order.keysAtOnce(values);
    if (atOnce != null) {
      return new Keys(order, present, atOnce, new byte[0], values);
    }
    byte[] prefix = order == ValueOrder.BYTES ? sharedPrefix(values) : new byte[0];
    long[] keys = new long[values.rows()];
    byte[] data = values.data();
    for (int row = 0; row < keys.length; row++) {
      int from = values.start(row);
      int to = values.end(row);
      if (Bits.get(present, row) && order.accepts(data, from, to)) {
        keys[row] = order.key(data, from + prefix.length, to);
      } else {
        present[row >>> 6] &= ~(1L << row);
      }
    }
    return new Keys(order, present, keys, prefix, values);
  }

  private static byte[] sharedPrefix(BytesColumn values) {
    byte[] data = values.data();
    int start = -1;
    int length = 0;
    for (int row = 0; row < values.rows() && (start < 0 || length > 0); row++) {
      if (values.has(row) && start < 0) {
        start = values.start(row);
        length = values.end(row) - start;
      } else if (values.has(row)) {
        int differs =
            Arrays.mismatch(data, start, start + length, data, values.start(row), values.end(row));
        length = differs < 0 ? length : differs;
      }
    }
    return start < 0 ? new byte[0] : Arrays.copyOfRange(data, start, start + length);
  }

  public int rows() {
    return keys.length;
  }

  public boolean has(int row) {
    return Bits.get(present, row);
  }

  /** The rows of one word that have a value. */
  public long present(int word) {
    return present[word];
  }

  /** A row's value as a number, or NaN if it has none or is no number. */
  public double asNumber(int row) {
    return has(row) ? order.asNumber(keys[row]) : Double.NaN;
  }

  public boolean isNaN(int row) {
    return order == ValueOrder.FLOATING && keys[row] == ValueOrder.NAN_KEY;
  }

  /** The rows of one word whose value is less than the literal. */
  public long below(int word, Probe literal) {
    return beyond(word, literal, -1);
  }

  /** The rows of one word whose value is greater than the literal. */
  public long above(int word, Probe literal) {
    return beyond(word, literal, 1);
  }

  private long beyond(int word, Probe literal, int sign) {
    long key = keyOf(literal);
    if (key < least || key > most) {
      return (key < least) == (sign > 0) ? present[word] : 0;
    }
    long sure = 0;
    long tied = present[word];
    if (keys.length >= FEWEST_SLICED_ROWS) {
      BitPlanes sliced = planes;
      if (sliced == null) {
        sliced = new BitPlanes(keys, least, most);
        planes = sliced;
      }
      long less = sliced.below(word, key, false);
      long notMore = sliced.below(word, key, true);
      sure = tied & (sign < 0 ? less : ~notMore);
      tied &= sliced.isExact() && order.isExact() ? 0 : notMore & ~less;
    }
    return tied == 0
        ? sure
        : sure | Bits.filter(word, tied, row -> Integer.signum(compare(row, literal)) == sign);
  }

  private long keyOf(Probe literal) {
    if (prefix.length == 0) {
      return literal.key;
    }
    byte[] bytes = literal.bytes;
    int byPrefix =
        Arrays.compareUnsigned(
            bytes, 0, Math.min(bytes.length, prefix.length), prefix, 0, prefix.length);
    if (byPrefix != 0) {
      return byPrefix < 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
    }
    return order.key(bytes, prefix.length, bytes.length);
  }

  /** Compares the value of a row that has one with a literal. */
  public int compare(int row, Probe literal) {
    if (prefix.length == 0 && (order.isExact() || keys[row] != literal.key)) {
      return Long.compare(keys[row], literal.key);
    }
    return compareWhole(row, literal);
  }

  private int compareWhole(int row, Probe literal) {
    return order.compare(
        values.data(), values.start(row), values.end(row), literal.bytes, 0, literal.bytes.length);
  }

  /** Compares the value of a row with that of a row in another column of the same order. */
  public int compare(int row, Keys other, int otherRow) {
    if (order.isExact()) {
      return Long.compare(keys[row], other.keys[otherRow]);
    }
    BytesColumn theirs = other.values;
    return order.compare(
        values.data(),
        values.start(row),
        values.end(row),
        theirs.data(),
        theirs.start(otherRow),
        theirs.end(otherRow));
  }

  /** The place of the first of the sorted literals that is not less than the row's value. */
  public int firstNotBelow(int row, List<Probe> sorted) {
    return Probe.firstNotBelow(sorted, literal -> compare(row, literal));
  }

  /** Whether the row's value is one of the sorted literals. */
  public boolean isAmong(int row, List<Probe> sorted) {
    int place = firstNotBelow(row, sorted);
    return place < sorted.size() && compare(row, sorted.get(place)) == 0;
  }

  /** Whether the row's string starts with the literal. */
  public boolean startsWith(int row, Probe literal) {
    return literal.isPrefixOf(values.data(), values.start(row), values.end(row));
  }

  /** The same keys, of which only those that pass a test are present. */
  Keys retaining(IntPredicate test) {
    long[] kept = present.clone();
    Bits.retain(kept, test);
    return new Keys(order, kept, keys, prefix, values);
  }

  /**
   * One row, with the least or greatest value among the given rows; absent if any of them has none.
   *
   * @param sign -1 for the least, 1 for the greatest
   */
  Keys extreme(long[] among, int sign) {
    if (order.isExact() && !Bits.isEmpty(among) && Arrays.equals(among, present)) {
      return single(sign < 0 ? least : most);
    }
    int[] rows = Bits.rows(among);
    int best = rows.length == 0 ? -1 : rows[0];
    for (int row : rows) {
      if (!has(row)) {
        best = -1;
        break;
      }
      if (Integer.signum(compare(row, this, best)) == sign) {
        best = row;
      }
    }
    if (best < 0) {
      return of(BytesColumn.absent(1), order);
    }
    if (order.isExact()) {
      return single(keys[best]);
    }
    byte[] value = values.get(best);
    return of(BytesColumn.of(1, row -> value), order);
  }

  private Keys single(long key) {
    return new Keys(order, Bits.all(1), new long[] {key}, prefix, NOT_KEPT);
  }

  /** Columns of one row each, as one column. */
  static Keys stack(List<Keys> singles, ValueOrder order) {
    int rows = singles.size();
    if (!order.isExact()) {
      return of(
          BytesColumn.of(
              rows, row -> singles.get(row).has(0) ? singles.get(row).values.get(0) : null),
          order);
    }
    long[] keys = singles.stream().mapToLong(single -> single.keys[0]).toArray();
    return new Keys(
        order, Bits.matching(rows, row -> singles.get(row).has(0)), keys, new byte[0], NOT_KEPT);
  }

  public long heapBytes() {
    return 128L
        + present.length * 8L
        + keys.length * (8L + BitPlanes.PLANES / Byte.SIZE)
        + prefix.length
        + (order.isExact() ? 0 : values.heapBytes());
  }
}
