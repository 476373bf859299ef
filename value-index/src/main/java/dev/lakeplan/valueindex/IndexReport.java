package dev.lakeplan.valueindex;

import java.util.List;

/**
 * The state of a table's value index after a run. It is immutable.
 *
 * @param table the table's name
 * @param dryRun whether nothing was written
 * @param indexedFiles the data files that the run has indexed, or in a dry run would read
 * @param indexedBytes the size of the data files that the run has read, or would read
 * @param columns the indexed columns. After a dry run, they describe the index as it still is.
 * @param droppedColumns the names of the columns whose index the run has removed, or would remove
 * @param warnings why files were left out, for at most ten of each sub-task, and which parts of the
 *     index were damaged
 */
public record IndexReport(
    String table,
    boolean dryRun,
    long indexedFiles,
    long indexedBytes,
    List<Column> columns,
    List<String> droppedColumns,
    List<String> warnings) {
  /**
   * The index of one column.
   *
   * @param name the column's full name in the table's current schema
   * @param coveredFiles the data files of the current snapshot that the index can rule out
   * @param files all data files of that snapshot
   * @param keys the distinct values of each indexed file, added up. Older snapshots' files count.
   * @param bytes the size of the index in storage
   * @param parts the number of its parts
   */
  public record Column(
      String name, long coveredFiles, long files, long keys, long bytes, int parts) {}
}
