package dev.lakeplan.benchmarks;

import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.catalog.TableIdentifier;

/** Loads tables of TPC-H at scale factor 1 through Spark, with their rows in random order. */
final class TpchTables {

  static final int ORDERS = 1_500_000;
  static final int CUSTOMERS = 150_000;

  private TpchTables() {}

  /** The generator uses only the first 8 keys of every 32. */
  static long orderKey(int order) {
    return order / 8 * 32L + order % 8;
  }

  /** Makes the table anew in each of some namespaces, with the same rows in the same order. */
  static void load(Bench bench, SparkPeer spark, TpchTable<?> table, String... namespaces) {
    Path text = bench.folder().resolve(table.getTableName() + ".tbl");
    if (!Files.exists(text)) {
      Uncheck.run(() -> generate(table, text));
    }
    spark.run(
        "CREATE OR REPLACE TEMPORARY VIEW source (%s) USING csv OPTIONS (path '%s', sep '|')"
            .formatted(
                table.getColumns().stream()
                    .map(TpchTables::declare)
                    .collect(Collectors.joining(", ")),
                text));
    for (String namespace : namespaces) {
      String name = namespace + "." + table.getTableName();
      bench.warehouse().tables().dropTable(TableIdentifier.parse(name), true);
      spark.run("CREATE NAMESPACE IF NOT EXISTS " + namespace);
      spark.run(
          "CREATE TABLE %s USING iceberg AS SELECT * FROM source ORDER BY rand(1)".formatted(name));
    }
  }

  private static void generate(TpchTable<?> table, Path text) throws IOException {
    Path unfinished = Path.of(text + ".part");
    try (BufferedWriter out = Files.newBufferedWriter(unfinished)) {
      for (TpchEntity row : table.createGenerator(1, 1, 1)) {
        out.write(row.toLine() + "\n");
      }
    }
    Files.move(unfinished, text);
  }

  private static String declare(TpchColumn<?> column) {
    return column.getColumnName()
        + switch (column.getType().getBase()) {
          case IDENTIFIER -> " bigint";
          case INTEGER -> " int";
          case DATE -> " date";
          case DOUBLE -> " decimal(12, 2)";
          case VARCHAR -> " string";
        };
  }
}
