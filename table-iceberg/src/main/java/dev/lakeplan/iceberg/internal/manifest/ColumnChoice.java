package dev.lakeplan.iceberg.internal.manifest;

import dev.lakeplan.iceberg.internal.avro.AvroCursor;
import dev.lakeplan.iceberg.internal.avro.LittleEndian;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntPredicate;

/**
 * Tells which columns' statistics a decoding keeps, and notes each column that it is asked about.
 */
final class ColumnChoice {
  /** The ids that Avro writes in two bytes. */
  private static final int DIRECT_IDS = 8192;

  private static final long HIGH_BITS = 0x8080808080808080L;

  private final Map<Integer, Boolean> met = new TreeMap<>();

  /** Nearly every question is about a column to pass over, and is answered from here. */
  private final boolean[] passedOver = new boolean[DIRECT_IDS];

  private final boolean[] kept = new boolean[DIRECT_IDS];
  private IntPredicate wanted = id -> true;

  void reset(IntPredicate columnIds) {
    wanted = columnIds;
    forget();
  }

  /** Forgets the columns that were met. */
  void forget() {
    met.clear();
    Arrays.fill(passedOver, false);
    Arrays.fill(kept, false);
  }

  boolean keeps(long fieldId) {
    if ((fieldId & -DIRECT_IDS) != 0) {
      return ask(fieldId);
    }
    return !passedOver[(int) fieldId] && (kept[(int) fieldId] || ask(fieldId));
  }

  /**
   * Moves past pairs of an id and a count, for as long as they are short and known to be unwanted.
   * A first plan spends much of its time here.
   *
   * @param left the pairs that are left in a block of a map
   * @return those that are still left, which is at least one
   */
  int skipCounts(AvroCursor in, int left) {
    byte[] bytes = in.bytes();
    int at = in.position();
    for (; left > 1 && at <= bytes.length - Long.BYTES; left--) {
      long word = LittleEndian.getLong(bytes, at);
      long ends = ~word & HIGH_BITS;
      long afterId = ends & (ends - 1);
      if (afterId == 0 || !startsWithUnwantedId(word)) {
        break;
      }
      at += (Long.numberOfTrailingZeros(afterId) + 1) >>> 3;
    }
    in.skip(at - in.position());
    return left;
  }

  /** Does the same for pairs of an id and a bound. */
  int skipBounds(AvroCursor in, int left) {
    byte[] bytes = in.bytes();
    int at = in.position();
    for (; left > 1 && at <= bytes.length - Long.BYTES; left--) {
      long word = LittleEndian.getLong(bytes, at);
      int idBytes = (word & 0x80) == 0 ? 1 : 2;
      int length = (int) (word >>> (idBytes * Byte.SIZE));
      if ((length & 0x81) != 0 || !startsWithUnwantedId(word)) {
        break;
      }
      at += idBytes + 1 + ((length & 0x7F) >>> 1);
    }
    in.skip(at - in.position());
    return left;
  }

  /** Avro's lowest bit is the sign, and each byte's highest says that another follows. */
  private boolean startsWithUnwantedId(long word) {
    int first = (int) word;
    if ((first & 0x81) == 0) {
      return passedOver[(first & 0x7F) >>> 1];
    }
    return (first & 0x8081) == 0x80
        && passedOver[((first & 0x7F) | ((first & 0x7F00) >>> 1)) >>> 1];
  }

  private boolean ask(long fieldId) {
    boolean keeps = met.computeIfAbsent(Math.toIntExact(fieldId), wanted::test);
    if ((fieldId & -DIRECT_IDS) == 0) {
      (keeps ? kept : passedOver)[(int) fieldId] = true;
    }
    return keeps;
  }

  List<Integer> met() {
    return List.copyOf(met.keySet());
  }
}
