package dev.lakeplan.planner.core.internal.scan;

import dev.lakeplan.planner.core.internal.column.Bits;
import dev.lakeplan.planner.core.internal.index.Manifest;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The entries that a page takes from one manifest.
 *
 * @param entries their positions, in rising order
 */
@SuppressWarnings("ArrayRecordComponent") // No object per entry; never compared or changed.
public record Slice(Manifest manifest, int[] entries) {
  /** The entries as a set, for a manifest of this size. */
  long[] toBits(int size) {
    long[] bits = Bits.none(size);
    Arrays.stream(entries).forEach(entry -> Bits.set(bits, entry));
    return bits;
  }

  /** The entries in pieces of at most this size, none of which is empty. */
  Stream<Slice> cut(int size) {
    return IntStream.iterate(0, from -> from < entries.length, from -> from + size)
        .mapToObj(from -> Arrays.copyOfRange(entries, from, Math.min(entries.length, from + size)))
        .map(piece -> new Slice(manifest, piece));
  }
}
