package dev.lakeplan.planner.core.internal.scan;

import dev.lakeplan.planner.core.internal.column.Bits;
import dev.lakeplan.planner.core.internal.index.FileRow;
import dev.lakeplan.planner.core.internal.index.IndexedManifest;
import dev.lakeplan.planner.core.internal.index.Manifest;
import dev.lakeplan.planner.core.internal.index.ManifestIndex;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The manifests, of data or of deletes, that only one of two snapshots has.
 *
 * <p>Files are compared one by one, because not every writer marks the entries that it deletes, or
 * leaves those that it copies unmarked. A commit may rewrite the manifests of a million files, so
 * each is held as a digest of 128 bits.
 *
 * @param gone those of the parent
 * @param fresh those of the snapshot
 */
record ManifestDiff(List<Manifest> gone, List<Manifest> fresh) {
  /** The live entries of those manifests whose file the other snapshot lacks. */
  record Files(List<Slice> removed, List<Slice> added) {}

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Digests(Manifest manifest, int[] entries, long[] high, long[] low) {
    static Digests of(IndexedManifest manifest) {
      int[] entries = Bits.rows(manifest.entries().live());
      Digests digests =
          new Digests(
              manifest.manifest(), entries, new long[entries.length], new long[entries.length]);
      FileRow row = new FileRow();
      for (int i = 0; i < entries.length; i++) {
        UUID digest = FileIdentity.of(manifest, entries[i], row).digest();
        digests.high[i] = digest.getMostSignificantBits();
        digests.low[i] = digest.getLeastSignificantBits();
      }
      return digests;
    }
  }

  static ManifestDiff of(List<Manifest> before, List<Manifest> after) {
    return new ManifestDiff(without(before, after), without(after, before));
  }

  private static List<Manifest> without(List<Manifest> all, List<Manifest> others) {
    Set<String> ids = others.stream().map(Manifest::id).collect(Collectors.toSet());
    return all.stream().filter(manifest -> !ids.contains(manifest.id())).toList();
  }

  List<Manifest> both() {
    return Stream.concat(gone.stream(), fresh.stream()).toList();
  }

  Files files(ManifestIndex index, Scan scan) {
    List<Digests> before = new ArrayList<>();
    List<Digests> after = new ArrayList<>();
    index.map(gone, scan, Digests::of).forEachRemaining(before::add);
    index.map(fresh, scan, Digests::of).forEachRemaining(after::add);
    return new Files(missing(before, after), missing(after, before));
  }

  private static List<Slice> missing(List<Digests> all, List<Digests> others) {
    long[] highs =
        others.stream().flatMapToLong(each -> Arrays.stream(each.high)).sorted().toArray();
    long[] lows = others.stream().flatMapToLong(each -> Arrays.stream(each.low)).sorted().toArray();
    List<Slice> slices = new ArrayList<>();
    for (Digests each : all) {
      int[] entries =
          IntStream.range(0, each.entries.length)
              .filter(
                  i ->
                      Arrays.binarySearch(highs, each.high[i]) < 0
                          || Arrays.binarySearch(lows, each.low[i]) < 0)
              .map(i -> each.entries[i])
              .toArray();
      if (entries.length > 0) {
        slices.add(new Slice(each.manifest, entries));
      }
    }
    return slices;
  }
}
