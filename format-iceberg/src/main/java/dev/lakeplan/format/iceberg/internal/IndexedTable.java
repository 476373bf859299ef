package dev.lakeplan.format.iceberg.internal;

import dev.lakeplan.batch.BatchRunner;
import dev.lakeplan.batch.Progress;
import dev.lakeplan.cleanup.CleanableTable.Hold;
import dev.lakeplan.valueindex.IndexReport;
import dev.lakeplan.valueindex.IndexRequest;
import dev.lakeplan.valueindex.ValueIndexer;
import java.util.List;
import org.apache.iceberg.Table;

/**
 * The port of a table that can have a value index. Like {@link ShardedTable}, it is no part of
 * {@code FormatTable}, because a plugin does not see its types.
 */
public interface IndexedTable {
  /** See {@link ValueIndexer#run}. */
  IndexReport index(IndexRequest request, BatchRunner runner, Progress progress);

  /** See {@link ValueIndexer#runAfterCommit}. */
  List<String> indexCommit(
      long snapshotId, IndexRequest request, BatchRunner runner, Progress progress);

  /** See {@link ValueIndexer#inspect}. */
  List<IndexReport.Column> indexedColumns();

  /** See {@code FormatTable.hold}. */
  Hold hold();

  /** The table as of its last commit. */
  Table current();
}
