package dev.lakeplan.catalog.internal.sql;

import dev.lakeplan.batch.InvalidOptionsException;
import dev.lakeplan.batch.Progress;
import dev.lakeplan.batch.ThreadRunner;
import dev.lakeplan.batch.Workspace;
import dev.lakeplan.valueindex.IndexReport;
import dev.lakeplan.valueindex.IndexRequest;
import dev.lakeplan.valueindex.ValueIndexer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** The command {@code index} as a procedure, which returns a row for each column. */
public final class IndexValues {
  public static final String NAME = "index";
  public static final String COLUMNS =
      """
      column_name STRING, dropped BOOLEAN, covered_files BIGINT, files BIGINT, index_keys BIGINT,
      index_bytes BIGINT, indexed_files BIGINT, dry_run BOOLEAN, warnings ARRAY<STRING>""";

  private IndexValues() {}

  /** Updates the index. It takes the names of the columns to add and to drop, between commas. */
  public static List<@Nullable Object[]> call(
      Table table,
      @Nullable String columns,
      @Nullable String dropColumns,
      @Nullable Boolean dryRun) {
    IndexRequest request =
        IndexRequest.defaults().withColumns(names(columns)).withDropped(names(dropColumns));
    IndexReport report =
        ValueIndexer.run(
            LakeplanTable.latest(table),
            Boolean.TRUE.equals(dryRun) ? request.withDryRun() : request,
            new ThreadRunner(Workspace.defaults()),
            Progress.NONE);
    List<@Nullable Object[]> rows = new ArrayList<>();
    report.columns().forEach(column -> rows.add(row(column, false, report)));
    for (String name : report.droppedColumns()) {
      rows.add(row(new IndexReport.Column(name, 0, 0, 0, 0, 0), true, report));
    }
    if (rows.isEmpty()) {
      throw new InvalidOptionsException(
          table.name() + " has no value index. Choose its columns with the argument columns");
    }
    return rows;
  }

  private static List<String> names(@Nullable String list) {
    return list == null ? List.of() : Stream.of(list.split(",")).map(String::strip).toList();
  }

  private static Object[] row(IndexReport.Column column, boolean dropped, IndexReport report) {
    return new Object[] {
      column.name(),
      dropped,
      column.coveredFiles(),
      column.files(),
      column.keys(),
      column.bytes(),
      report.indexedFiles(),
      report.dryRun(),
      report.warnings().toArray(String[]::new)
    };
  }
}
