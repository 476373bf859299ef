package dev.lakeplan.valueindex;

import dev.lakeplan.batch.BatchJob;
import dev.lakeplan.batch.BatchRunner;
import dev.lakeplan.batch.InvalidOptionsException;
import dev.lakeplan.batch.JobLoader;
import dev.lakeplan.batch.Progress;
import dev.lakeplan.batch.ThreadRunner;
import dev.lakeplan.batch.Workspace;
import dev.lakeplan.valueindex.internal.build.IndexJob;
import dev.lakeplan.valueindex.internal.build.IndexRun;
import dev.lakeplan.valueindex.internal.store.ChosenColumns;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.iceberg.Table;

/**
 * Builds and updates the value index of an Iceberg table.
 *
 * <pre>{@code
 * IndexReport report =
 *     ValueIndexer.run(
 *         table,
 *         IndexRequest.defaults().withColumns(List.of("trace_id")),
 *         new ThreadRunner(Workspace.defaults()),
 *         Progress.NONE);
 * }</pre>
 *
 * <p>The methods may be called from any thread, and beside the table's writers and other builders.
 * They make no snapshot. After any failure, the index is still correct, and covers fewer files.
 */
public final class ValueIndexer {
  private ValueIndexer() {}

  /**
   * Indexes the Parquet files of the current snapshot that the index lacks, and merges its parts.
   *
   * @param table a handle that can refresh, and can commit if the request changes the columns. Its
   *     {@code FileIO} must support prefix operations, as Lakeplan's and Iceberg's own do.
   * @param request which columns to add or drop, and how to run
   * @param runner runs the sub-tasks
   * @param progress is told of each stage's progress, perhaps from other threads
   * @return the state of the index, with warnings about files that it does not cover
   * @throws InvalidOptionsException if a column is unknown, or of a type that cannot be indexed.
   *     Nothing has been written then.
   * @throws UnsupportedOperationException if the table is encrypted, or of a format version after 3
   */
  public static IndexReport run(
      Table table, IndexRequest request, BatchRunner runner, Progress progress) {
    return new IndexRun(table, request.toOptions(null), runner, progress).run();
  }

  /**
   * Indexes only the files that one commit has added. A writer calls it after its commit. For a
   * table without a value index it does nothing, and reads nothing.
   *
   * @param table a handle that can refresh
   * @param snapshotId the commit's snapshot
   * @param request how to run
   * @param runner runs the sub-tasks
   * @param progress is told of each stage's progress, perhaps from other threads
   * @return warnings about files that the index does not cover
   */
  public static List<String> runAfterCommit(
      Table table, long snapshotId, IndexRequest request, BatchRunner runner, Progress progress) {
    return hasIndex(table.properties())
        ? new IndexRun(table, request.toOptions(snapshotId), runner, progress).run().warnings()
        : List.of();
  }

  /**
   * Describes a table's index, and changes nothing.
   *
   * @param table any handle of the table
   * @return the indexed columns, which are none for a table without a value index
   */
  public static List<IndexReport.Column> inspect(Table table) {
    BatchRunner unused = new ThreadRunner(Workspace.defaults());
    return hasIndex(table.properties())
        ? run(table, IndexRequest.defaults().withDryRun(), unused, Progress.NONE).columns()
        : List.of();
  }

  /**
   * Tells whether a table has a value index, and reads nothing.
   *
   * @param properties the table's properties
   * @return whether they choose any column
   */
  public static boolean hasIndex(Map<String, String> properties) {
    return !ChosenColumns.of(properties).isEmpty();
  }

  /**
   * Creates the loader with which a runner makes indexing jobs again in another process.
   *
   * @param tables finds a table by its {@link Table#name}
   * @return a loader of the jobs that {@link #run} describes
   */
  public static JobLoader loader(Function<String, Table> tables) {
    return new JobLoader() {
      @Override
      public String kind() {
        return IndexJob.KIND;
      }

      @Override
      public BatchJob load(String json) {
        return IndexJob.load(json, tables);
      }
    };
  }
}
