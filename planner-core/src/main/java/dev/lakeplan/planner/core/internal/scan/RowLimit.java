package dev.lakeplan.planner.core.internal.scan;

import dev.lakeplan.planner.core.internal.deletes.DeleteMatcher;
import dev.lakeplan.planner.core.internal.filter.Condition;
import dev.lakeplan.planner.core.internal.filter.PartitionMatches;
import dev.lakeplan.planner.core.internal.index.Entries;
import dev.lakeplan.planner.core.internal.index.IndexedManifest;
import dev.lakeplan.planner.core.internal.index.Manifest;
import dev.lakeplan.planner.core.internal.index.ManifestIndex;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Ends a plan once it is sure to hold the rows that were asked for. A file counts only if its
 * partition shows that all its rows match, and no delete file applies to it.
 */
final class RowLimit {
  private final ManifestIndex index;
  private final Scan scan;
  private final Selection selection;
  private final DeleteMatcher deletes;
  private long sure;

  RowLimit(ManifestIndex index, Selection selection, DeleteMatcher deletes) {
    this.index = index;
    this.scan = selection.scan();
    this.selection = selection;
    this.deletes = deletes;
  }

  boolean isReached() {
    return scan.minRows() != null && sure >= scan.minRows();
  }

  /** The matches of a manifest, up to the one that reaches the limit. */
  int[] take(Manifest manifest, int[] matches) {
    if (scan.minRows() == null || matches.length == 0) {
      return matches;
    }
    IndexedManifest indexed = index.open(manifest, scan);
    Entries entries = indexed.entries();
    PartitionMatches partitions = selection.partitionsOf(indexed);
    Map<Integer, Boolean> allRowsMatch = new HashMap<>();

    int taken = 0;
    for (; taken < matches.length && !isReached(); taken++) {
      int entry = matches[taken];
      if (allRowsMatch.computeIfAbsent(
              entries.partition(entry),
              tuple -> partitions.residual(tuple) == Condition.Constant.TRUE)
          && deletes.match(manifest, new int[] {entry})[0].length == 0) {
        sure += Math.max(0, entries.recordCount(entry));
      }
    }
    return Arrays.copyOf(matches, taken);
  }
}
