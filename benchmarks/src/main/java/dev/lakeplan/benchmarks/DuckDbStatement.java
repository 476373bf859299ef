package dev.lakeplan.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakeplan.fileio.Location;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;
import org.apache.iceberg.Table;

/** Runs one statement in DuckDB, with its default settings, and prints how long that took. */
public final class DuckDbStatement {
  private DuckDbStatement() {}

  /** The table function that reads a table's data files. */
  static String filesOf(Table table) {
    return StreamSupport.stream(table.newScan().planFiles().spliterator(), false)
        .map(task -> "'" + Location.of(task.file().location()).path() + "'")
        .collect(Collectors.joining(",", "read_parquet([", "])"));
  }

  /** Opens a database in memory. */
  static Connection connect() throws SQLException {
    Properties offline = new Properties();
    offline.setProperty("autoinstall_known_extensions", "false");
    return DriverManager.getConnection("jdbc:duckdb:", offline);
  }

  /** Reads the statement as a line of its input. */
  public static void main(String[] arguments) throws IOException, SQLException {
    String sql = new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
    try (Connection duck = connect();
        Statement statement = duck.createStatement()) {
      long start = System.nanoTime();
      statement.execute(sql);
      System.out.println(System.nanoTime() - start);
    }
  }
}
