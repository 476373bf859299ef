package dev.lakeplan.format;

import dev.lakeplan.cleanup.CleanableTable;
import dev.lakeplan.compaction.spi.CompactableTable;
import dev.lakeplan.lookahead.spi.FollowedTable;
import dev.lakeplan.manifestsort.spi.ManifestTable;
import dev.lakeplan.planner.Filter;
import dev.lakeplan.planner.InvalidScanException;
import dev.lakeplan.planner.UnsupportedScanException;
import java.util.Optional;

/**
 * One open table, as each of Lakeplan's features sees it.
 *
 * <p>Every method reads the table anew, so it sees all commits that have finished. What a method
 * returns can be used until the table is closed. An implementation need not be thread-safe. Methods
 * that are added to this interface have defaults, so an implementation keeps working.
 */
public interface FormatTable extends AutoCloseable {
  /** Returns the name by which messages and reports call the table. */
  String name();

  /**
   * What tells this table from another that has taken its name or location since.
   *
   * @return empty if the format has no such id, which is the default
   */
  default Optional<String> uuid() {
    return Optional.empty();
  }

  /**
   * Opens the table's data files for compaction.
   *
   * @return the port that a {@code Compactor} takes
   */
  CompactableTable dataFiles();

  /**
   * Opens the table's manifests, to inspect or to sort them.
   *
   * @return the port that a {@code ManifestCompactor} takes
   */
  ManifestTable manifests();

  /**
   * Opens the commits of a branch as a log.
   *
   * @param branch the branch's name, such as {@code main}
   * @param filter keeps the files that may hold matching rows
   * @return the port that one {@code SnapshotStream} takes. A missing branch or a mistake in the
   *     filter may show only when the stream opens it.
   */
  FollowedTable<?> follow(String branch, Filter filter);

  /**
   * Plans a scan as splits, all of which are held in memory.
   *
   * @param request the filter and the snapshot
   * @return every file that may hold a matching row
   * @throws InvalidScanException for a mistake in the filter or the snapshot
   * @throws UnsupportedScanException if splits cannot describe the table's files
   */
  SplitPlan plan(SplitRequest request);

  /**
   * Plans a scan in the shape that suits the format. By default those are the splits of {@link
   * #plan}.
   *
   * @param request the filter and the snapshot
   * @return every file that may hold a matching row
   * @throws InvalidScanException for a mistake in the filter or the snapshot
   */
  default TablePlan scan(SplitRequest request) {
    return plan(request);
  }

  /**
   * Opens the table to expire its snapshots, or to delete its unused files.
   *
   * @return the port that does both
   * @throws UnsupportedOperationException if the format offers neither, which is the default
   */
  default CleanableTable cleanup() {
    throw new UnsupportedOperationException(
        "The format of " + name() + " offers no expiry and no clean-up");
  }

  /**
   * Keeps the current snapshot from Lakeplan's expiry while a job runs.
   *
   * @return what {@link CleanableTable#hold} does. The default keeps nothing.
   */
  default CleanableTable.Hold hold() {
    return CleanableTable.Hold.NONE;
  }

  /**
   * Reads the table's version and properties. Upkeep calls it often, so it must be cheap.
   *
   * @return the state as of the last commit
   * @throws UnsupportedOperationException if the format offers no upkeep, which is the default
   */
  default TableState state() {
    throw new UnsupportedOperationException("The format of " + name() + " offers no upkeep");
  }

  /** Releases what the table holds, such as its catalog. The storage stays open. */
  @Override
  void close();
}
