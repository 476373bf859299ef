package dev.lakeplan.benchmarks;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.And;
import org.apache.iceberg.expressions.Binder;
import org.apache.iceberg.expressions.BoundLiteralPredicate;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Projections;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;

/**
 * DuckDB in this process, with a row for each data file in a table in memory. That table has the
 * partition and the bounds of the columns that queries filter by, which are all numbers.
 */
final class DuckDbPlanner implements AutoCloseable {
  /** A query's time until DuckDB had its result, and until the program had read the result. */
  record Times(Timed query, Timed read) {}

  private static final List<String> FILTERED = List.of("ts", "user_id", "event_id", "score");

  private final Table table;
  private final Connection duck;

  DuckDbPlanner(Table table) throws SQLException, IOException {
    this.table = table;
    this.duck = DuckDbStatement.connect();
    try (Statement sql = duck.createStatement()) {
      sql.execute(
          FILTERED.stream()
              .map(
                  name ->
                      ", %1$s_lower %2$s, %1$s_upper %2$s"
                          .formatted(name, name.equals("score") ? "DOUBLE" : "BIGINT"))
              .collect(
                  Collectors.joining(
                      "",
                      "CREATE TABLE files (path VARCHAR, bytes BIGINT, records BIGINT, ts_day INT, user_id_bucket INT",
                      ")")));
    }
    try (DuckDBAppender rows = duck.unwrap(DuckDBConnection.class).createAppender("files");
        CloseableIterable<FileScanTask> tasks =
            table.newScan().includeColumnStats(FILTERED).planFiles()) {
      for (FileScanTask task : tasks) {
        append(task.file(), rows);
      }
    }
  }

  private void append(DataFile file, DuckDBAppender rows) throws SQLException {
    rows.beginRow()
        .append(file.location())
        .append(file.fileSizeInBytes())
        .append(file.recordCount());
    rows.append(file.partition().get(0, Integer.class))
        .append(file.partition().get(1, Integer.class));
    for (String name : FILTERED) {
      Types.NestedField column = table.schema().findField(name);
      for (Map<Integer, ByteBuffer> bounds : List.of(file.lowerBounds(), file.upperBounds())) {
        Number bound = Conversions.fromByteBuffer(column.type(), bounds.get(column.fieldId()));
        if (bound instanceof Double real) {
          rows.append(real);
        } else {
          rows.append(bound.longValue());
        }
      }
    }
    rows.endRow();
  }

  Times timed(Expression filter) {
    String query =
        "SELECT path, bytes, records, ts_day, user_id_bucket FROM files WHERE %s AND %s"
            .formatted(
                sql(
                    table.spec().partitionType(),
                    Projections.inclusive(table.spec()).project(filter),
                    "",
                    ""),
                sql(table.schema().asStruct(), filter, "_lower", "_upper"));
    List<String> paths = new ArrayList<>();
    long start = System.nanoTime();
    try (Statement statement = duck.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      long queried = System.nanoTime() - start;
      while (rows.next()) {
        paths.add(rows.getString(1));
        for (int column = 2; column <= 5; column++) {
          rows.getLong(column);
        }
      }
      long read = System.nanoTime() - start;
      Answer answer =
          paths.stream().map(path -> Answer.of(path, List.of())).reduce(Answer.EMPTY, Answer::plus);
      return new Times(new Timed(queried, answer), new Timed(read, answer));
    } catch (SQLException e) {
      throw new IllegalStateException(query, e);
    }
  }

  /** Takes the endings of the names of the columns that hold a field's least and greatest value. */
  private static String sql(
      Types.StructType fields, Expression filter, String lower, String upper) {
    if (filter instanceof And and) {
      return sql(fields, and.left(), lower, upper)
          + " AND "
          + sql(fields, and.right(), lower, upper);
    }
    if (filter.op() == Expression.Operation.TRUE) {
      return "true";
    }
    BoundLiteralPredicate<?> test = (BoundLiteralPredicate<?>) Binder.bind(fields, filter, true);
    String name = test.ref().name();
    Object literal = test.literal().value();
    String value = literal instanceof Double ? "'" + literal + "'::DOUBLE" : literal.toString();
    return switch (test.op()) {
      case EQ -> name + lower + " <= " + value + " AND " + name + upper + " >= " + value;
      case LT -> name + lower + " < " + value;
      case LT_EQ -> name + lower + " <= " + value;
      case GT_EQ -> name + upper + " >= " + value;
      default -> throw new IllegalArgumentException("No query has " + test);
    };
  }

  @Override
  public void close() throws SQLException {
    duck.close();
  }
}
