package dev.lakeplan.planner.core.internal.scan;

import dev.lakeplan.planner.ScanLimits;
import dev.lakeplan.planner.core.internal.index.Manifest;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** Cuts a scan's entries into batches, as they arrive in manifest-list order. */
final class Batches {
  /** Each task of a JSON page repeats its residual, and those of a page may take about this. */
  static final long RESIDUAL_BYTES = 4 << 20;

  private final int batchSize;
  private final List<List<EntryRange>> batches = new ArrayList<>();
  private int room;
  private long residualRoom;

  Batches(int batchSize) {
    this.batchSize = batchSize;
  }

  /**
   * Adds entries of a manifest, and returns how many of them went into the first batch.
   *
   * @param position where in the manifest the nth of them is, in rising order
   * @param residualBytes what the residual of each takes in a page, if that counts
   */
  int add(Manifest manifest, int total, IntUnaryOperator position, long residualBytes) {
    int inFirst = 0;
    for (int from = 0; from < total; ) {
      if (room == 0
          || fitting(residualBytes) == 0
          || batches.get(batches.size() - 1).size() == ScanLimits.MAX_RANGES_PER_TASK) {
        batches.add(new ArrayList<>());
        room = batchSize;
        residualRoom = RESIDUAL_BYTES;
      }
      int count = (int) Math.min(fitting(residualBytes), Math.min(room, total - from));
      int start = position.applyAsInt(from);
      int end = position.applyAsInt(from + count - 1) + 1;
      batches.get(batches.size() - 1).add(new EntryRange(manifest.path(), start, end));
      inFirst += batches.size() == 1 ? count : 0;
      room -= count;
      residualRoom -= count * residualBytes;
      from += count;
    }
    return inFirst;
  }

  /**
   * How many more such tasks the last batch has bytes for. Each plan-task repeats the filter too,
   * so the nth batch takes at least n tasks. Neither a page nor the list of plan-tasks then holds
   * the filter much more often than the square root of the number of files.
   */
  private long fitting(long residualBytes) {
    return residualBytes == 0
        ? room
        : Math.max(Math.max(0, residualRoom / residualBytes), batches.size() - (batchSize - room));
  }

  List<EntryRange> first() {
    return batches.isEmpty() ? List.of() : batches.get(0);
  }

  List<List<EntryRange>> rest() {
    return batches.isEmpty() ? List.of() : batches.subList(1, batches.size());
  }
}
