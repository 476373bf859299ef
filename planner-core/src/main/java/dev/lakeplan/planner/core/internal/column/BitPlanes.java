package dev.lakeplan.planner.core.internal.column;

/**
 * The leading 16 bits in which a column's keys differ, stored a plane per bit. Sixteen steps then
 * compare 64 rows with a literal, and read a quarter of the memory that their keys take.
 */
final class BitPlanes {
  static final int PLANES = 16;

  private final long least;
  private final int shift;

  /** For each word of rows, its planes from the highest bit down. */
  private final long[] planes;

  /** Slices keys that lie from {@code least} to {@code most}. Other rows come out as anything. */
  BitPlanes(long[] keys, long least, long most) {
    this.least = least;
    this.shift = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(most - least) - PLANES);
    this.planes = new long[(keys.length + 63) / 64 * PLANES];
    for (int row = 0; row < keys.length; row++) {
      long coarse = coarse(keys[row]);
      int first = row / 64 * PLANES;
      for (int plane = 0; plane < PLANES; plane++) {
        planes[first + plane] |= ((coarse >>> (PLANES - 1 - plane)) & 1) << row;
      }
    }
  }

  private long coarse(long key) {
    return (key - least) >>> shift;
  }

  /** Whether rows that the planes cannot tell from a key have that very key. */
  boolean isExact() {
    return shift == 0;
  }

  /**
   * The rows of one word whose leading bits are less than those of a key in the sliced range, or
   * less or equal.
   */
  long below(int word, long key, boolean orEqual) {
    long coarse = coarse(key);
    long rows = orEqual ? -1L : 0;
    // From the lowest bit up: a bit that differs overrules all those below it.
    for (int bit = 0; bit < PLANES; bit++) {
      long clear = ~planes[word * PLANES + PLANES - 1 - bit];
      long wanted = -((coarse >>> bit) & 1);
      rows = (rows & clear) | (wanted & (rows | clear));
    }
    return rows;
  }
}
