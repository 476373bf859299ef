package dev.lakeplan.format;

import dev.lakeplan.compaction.spi.CompactableTable;
import dev.lakeplan.lookahead.spi.FollowedTable;
import dev.lakeplan.manifestsort.spi.ManifestTable;
import dev.lakeplan.planner.Filter;

/** A table, as each feature's port. They all read the table anew, and serve until it is closed. */
public interface FormatTable extends AutoCloseable {
  /** Its name in messages. */
  String name();

  /** Its data files, to be compacted. */
  CompactableTable dataFiles();

  /** Its manifests, to inspect or to sort. */
  ManifestTable manifests();

  /** A branch, for one stream, with the files that may hold rows which match a filter. */
  FollowedTable<?> follow(String branch, Filter filter);

  /**
   * Plans a scan.
   *
   * @throws dev.lakeplan.planner.InvalidScanException for a mistake in the filter or the snapshot
   */
  SplitPlan plan(SplitRequest request);

  @Override
  void close();
}
