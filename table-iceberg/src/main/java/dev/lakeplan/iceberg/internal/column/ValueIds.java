package dev.lakeplan.iceberg.internal.column;

import dev.lakeplan.iceberg.internal.avro.LittleEndian;
import org.apache.parquet.column.ColumnDescriptor;
import org.jspecify.annotations.Nullable;

/** The dictionary of one column chunk, which gives each distinct value the next id. */
final class ValueIds {
  private static final long MIXER = 0x9E3779B97F4A7C15L;

  /** The distinct values, in the order of their ids. */
  final Column distinct;

  /** A hash's upper half above one more than its id, or 0 where no value is. */
  private long[] slots = new long[64];

  private final long maxSlotBytes;

  /**
   * The table that finds the values may take so many bytes. For small values it is most of the
   * heap.
   */
  ValueIds(ColumnDescriptor leaf, long maxSlotBytes) {
    this.maxSlotBytes = maxSlotBytes;
    distinct = new Column(leaf, 0, 0);
  }

  long heapBytes() {
    return distinct.heapBytes() + (long) slots.length * Long.BYTES;
  }

  /**
   * The ids of some values, or null if the dictionary would grow beyond so many bytes, or beyond
   * its memory.
   */
  int @Nullable [] idsOf(Column column, int from, int to, int maxBytes) {
    int[] ids = new int[to - from];
    // With the hashes known, the processor can wait for several slots at once.
    for (int value = from; value < to; value++) {
      ids[value - from] = hashOf(column.data, column.offset(value), column.offset(value + 1));
    }
    for (int value = from; value < to; value++) {
      ids[value - from] =
          idOf(ids[value - from], column.data, column.offset(value), column.offset(value + 1));
      boolean isCrowded = distinct.values * 3 > slots.length;
      if (distinct.size > maxBytes
          || (isCrowded && slots.length * 2L * Long.BYTES > maxSlotBytes)) {
        return null;
      } else if (isCrowded) {
        grow();
      }
    }
    return ids;
  }

  private int idOf(int hash, byte[] bytes, int from, int to) {
    int mask = slots.length - 1;
    for (int slot = hash & mask; ; slot = (slot + 1) & mask) {
      long entry = slots[slot];
      if (entry == 0) {
        distinct.addPlain(bytes, from, to, 1);
        slots[slot] = (long) hash << Integer.SIZE | distinct.values;
        return distinct.values - 1;
      } else if ((int) (entry >>> Integer.SIZE) == hash && isAt((int) entry - 1, bytes, from, to)) {
        return (int) entry - 1;
      }
    }
  }

  private boolean isAt(int id, byte[] bytes, int from, int to) {
    int start = distinct.offset(id);
    int end = distinct.offset(id + 1);
    if (end - start != to - from) {
      return false;
    }
    int at = from;
    for (; to - at > Long.BYTES; at += Long.BYTES, start += Long.BYTES) {
      if (LittleEndian.getLong(bytes, at) != LittleEndian.getLong(distinct.data, start)) {
        return false;
      }
    }
    return wordOf(bytes, at, to) == wordOf(distinct.data, start, end);
  }

  /** From one to eight bytes, as the highest of a word. */
  private static long wordOf(byte[] bytes, int from, int to) {
    return LittleEndian.getLong(bytes, from) << (Long.SIZE - 8 * (to - from));
  }

  private static int hashOf(byte[] bytes, int from, int to) {
    long hash = 0;
    int at = from;
    for (; to - at > Long.BYTES; at += Long.BYTES) {
      hash = Long.rotateLeft((hash ^ LittleEndian.getLong(bytes, at)) * MIXER, 29);
    }
    hash ^= wordOf(bytes, at, to);
    hash = (hash ^ (hash >>> Integer.SIZE)) * MIXER;
    return (int) (hash >>> Integer.SIZE) ^ (int) (hash >>> 47);
  }

  private void grow() {
    long[] old = slots;
    slots = new long[old.length * 2];
    int mask = slots.length - 1;
    for (long entry : old) {
      if (entry != 0) {
        int slot = (int) (entry >>> Integer.SIZE) & mask;
        while (slots[slot] != 0) {
          slot = (slot + 1) & mask;
        }
        slots[slot] = entry;
      }
    }
  }
}
