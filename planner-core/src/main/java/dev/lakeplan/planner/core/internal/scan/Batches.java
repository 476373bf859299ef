package dev.lakeplan.planner.core.internal.scan;

import dev.lakeplan.planner.ScanLimits;
import dev.lakeplan.planner.core.internal.index.Manifest;
import java.util.ArrayList;
import java.util.List;

/** Cuts a scan's entries into batches, as they arrive in manifest-list order. */
final class Batches {
  /** Takes {@code count} of a manifest's entries, from the one at {@code from}. */
  interface Taker {
    EntryRange take(int from, int count);
  }

  private final int batchSize;
  private final List<List<EntryRange>> batches = new ArrayList<>();
  private int room;

  Batches(int batchSize) {
    this.batchSize = batchSize;
  }

  /** Adds every entry of a manifest, without having seen any. */
  void addPositions(Manifest manifest, int entries) {
    add(entries, (from, count) -> new EntryRange(manifest.path(), from, from + count));
  }

  /** Adds the matches of a manifest, and returns how many of them went into the first batch. */
  int addMatches(Manifest manifest, int[] matches) {
    return add(
        matches.length,
        (from, count) ->
            new EntryRange(manifest.path(), matches[from], matches[from + count - 1] + 1));
  }

  private int add(int total, Taker taker) {
    int inFirst = 0;
    for (int from = 0; from < total; ) {
      if (room == 0 || batches.get(batches.size() - 1).size() == ScanLimits.MAX_RANGES_PER_TASK) {
        batches.add(new ArrayList<>());
        room = batchSize;
      }
      int count = Math.min(room, total - from);
      batches.get(batches.size() - 1).add(taker.take(from, count));
      inFirst += batches.size() == 1 ? count : 0;
      room -= count;
      from += count;
    }
    return inFirst;
  }

  List<EntryRange> first() {
    return batches.isEmpty() ? List.of() : batches.get(0);
  }

  List<List<EntryRange>> rest() {
    return batches.isEmpty() ? List.of() : batches.subList(1, batches.size());
  }
}
