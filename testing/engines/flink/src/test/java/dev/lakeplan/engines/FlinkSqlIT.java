package dev.lakeplan.engines;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakeplan.testing.Planning;
import dev.lakeplan.testing.Plans;
import dev.lakeplan.testing.Program;
import dev.lakeplan.testing.ServerProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.CollectionUtil;
import org.apache.iceberg.IcebergBuild;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Flink SQL with the catalog jar. In statements, {@code $db} stands for a catalog's database. */
@Timeout(value = 5, unit = TimeUnit.MINUTES)
class FlinkSqlIT {
  @TempDir static Path folder;
  private static ServerProcess server;
  private static TableEnvironment batch;
  private static TableEnvironment streaming;

  @BeforeAll
  static void start() throws IOException {
    assertThat(IcebergBuild.version()).isEqualTo(System.getProperty("iceberg.expected"));
    server = Program.built().on(folder.resolve("warehouse")).serve();
    batch = environment(EnvironmentSettings.newInstance().inBatchMode());
    streaming = environment(EnvironmentSettings.newInstance().inStreamingMode());
    change(Planning.STOCK, "CREATE DATABASE $db");
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  private static TableEnvironment environment(EnvironmentSettings.Builder settings) {
    Map<String, String> options = new HashMap<>(Map.of("parallelism.default", "1"));
    for (String part :
        List.of(
            "rest.bind-address",
            "rest.address",
            "jobmanager.bind-host",
            "taskmanager.bind-host",
            "taskmanager.host")) {
      options.put(part, "127.0.0.1");
    }
    TableEnvironment environment =
        TableEnvironment.create(settings.withConfiguration(Configuration.fromMap(options)).build());
    for (Planning planning : Planning.values()) {
      String properties =
          planning.properties(server.uri(), folder.resolve("index")).entrySet().stream()
              .map(entry -> ", '%s' = '%s'".formatted(entry.getKey(), entry.getValue()))
              .collect(Collectors.joining());
      environment.executeSql(
          "CREATE CATALOG %s WITH ('type' = 'iceberg'%s)"
              .formatted(planning.catalog(), properties));
    }
    environment.executeSql(
        """
        CREATE CATALOG lake WITH (
          'type' = 'lakeplan', 'lakeplan.delegate' = 'rest', 'uri' = '%s', 'lakeplan.cache-dir' = '%s')"""
            .formatted(server.uri(), folder.resolve("index")));
    return environment;
  }

  private static void change(Planning planning, String statement) {
    try {
      batch.executeSql(statement.replace("$db", planning.catalog() + ".db")).await();
    } catch (InterruptedException | ExecutionException e) {
      throw new AssertionError(statement, e);
    }
  }

  private static List<String> sql(Planning planning, String statement) {
    return sql(batch, planning, statement, Integer.MAX_VALUE, () -> {});
  }

  /** Takes at most so many rows, and does something else once the first has come. */
  private static List<String> sql(
      TableEnvironment environment,
      Planning planning,
      String statement,
      int limit,
      Runnable meanwhile) {
    List<String> rows = new ArrayList<>();
    try (CloseableIterator<Row> result =
        environment.executeSql(statement.replace("$db", planning.catalog() + ".db")).collect()) {
      while (rows.size() < limit && result.hasNext()) {
        rows.add(result.next().toString());
        if (rows.size() == 1) {
          meanwhile.run();
        }
      }
    } catch (Exception e) {
      throw new AssertionError(statement, e);
    }
    return rows.stream().sorted().toList();
  }

  private static void compare(String query, int rows) {
    List<String> expected = sql(Planning.STOCK, query);
    assertThat(expected).as(query).hasSize(rows);
    for (Planning planning : Planning.byLakeplan()) {
      assertThat(planning.proves(() -> sql(planning, query)))
          .as("%s: %s", planning, query)
          .isEqualTo(expected);
    }
  }

  /** Upserts leave equality deletes, and position deletes or vectors within one commit. */
  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void queriesOfAnUpsertTableGiveTheRowsOfStockPlanning(int version) {
    String table = "$db.upserts" + version;
    change(
        Planning.STOCK,
        """
        CREATE TABLE %s (id BIGINT, region STRING, v INT, PRIMARY KEY (id, region) NOT ENFORCED)
        PARTITIONED BY (region) WITH ('format-version' = '%d', 'write.upsert.enabled' = 'true')\
        """
            .formatted(table, version));
    change(
        Planning.SERVER,
        "INSERT INTO " + table + " VALUES (1, 'a', 0), (2, 'a', 0), (3, 'b', 0), (3, 'b', 1)");
    change(Planning.EMBEDDED, "INSERT INTO " + table + " VALUES (2, 'a', 5), (4, 'c', 5)");

    compare("SELECT * FROM " + table, 4);
    compare("SELECT * FROM " + table + " WHERE v = 0 OR id = 4", 2);
    if (version == 3) {
      compare(
          "SELECT a.region, sum(b.v) FROM %1$s a JOIN %1$s b ON a.v = b.v GROUP BY a.region"
              .formatted(table),
          3);
    }
  }

  @Test
  void aStreamingReadGetsWhatIsThereAndWhatIsAppended() {
    change(Planning.STOCK, "CREATE TABLE $db.events (id INT) PARTITIONED BY (id)");
    change(Planning.STOCK, "INSERT INTO $db.events VALUES (0), (1), (2)");
    String query =
        """
        SELECT * FROM $db.events /*+ OPTIONS('streaming' = 'true', 'monitor-interval' = '200ms',
          'starting-strategy' = 'TABLE_SCAN_THEN_INCREMENTAL') */\
        """;

    int rows = 3;
    for (Planning planning : Planning.byLakeplan()) {
      String insert = "INSERT INTO $db.events VALUES (" + rows + ")";
      int all = ++rows;
      Plans before = Plans.of(planning.catalog());

      assertThat(
              planning.proves(
                  () -> sql(streaming, planning, query, all, () -> change(Planning.STOCK, insert))))
          .isEqualTo(IntStream.range(0, all).mapToObj(id -> "+I[" + id + "]").toList());
      Plans plans = Plans.of(planning.catalog()).since(before);
      assertThat(plans.onServer() + plans.embedded())
          .as("the snapshot and the append")
          .isGreaterThan(1);
    }
  }

  /** Flink gives a procedure's rows without the names of their columns. */
  private static List<Map<String, Object>> call(String statement) {
    TableResult result = batch.executeSql(statement);
    List<String> names = result.getResolvedSchema().getColumnNames();
    List<Map<String, Object>> rows = new ArrayList<>();
    for (Row row : CollectionUtil.iteratorToList(result.collect())) {
      Map<String, Object> values = new HashMap<>();
      names.forEach(name -> values.put(name, row.getField(names.indexOf(name))));
      rows.add(values);
    }
    return rows;
  }

  @Test
  void theCatalogOfOurTypeReadsWritesAndHasProcedures() {
    change(
        Planning.STOCK,
        "CREATE TABLE lake.db.`calls-1` (id INT, name STRING, region INT) PARTITIONED BY (region)");
    change(
        Planning.STOCK,
        "INSERT INTO lake.db.`calls-1` VALUES (1, 'a', 1), (2, 'z', 1), (3, 'm', 2)");
    change(
        Planning.STOCK,
        "INSERT INTO lake.db.`calls-1` VALUES (4, 'b', 1), (5, 'y', 1), (6, 'n', 2)");
    Plans before = Plans.of("lake");

    Map<String, Object> dry =
        call("CALL lake.sys.compact_manifest(`table` => 'db.calls-1', dry_run => true, force => true)")
            .get(0);
    Map<String, Object> pass =
        call("""
        CALL lake.`system`.compact_manifest(`table` => 'db.`calls-1`',
          manifest_sort_order => 'partition-first', manifest_sort_max_rewrite_size => '1 gb')""")
            .get(0);
    List<Map<String, Object>> columns =
        call("CALL lake.sys.index(`table` => 'db.calls-1', columns => 'name')");
    List<Map<String, Object>> funnel =
        call("CALL lake.sys.explain_scan('lake.db.calls-1', 'name = ''m''')");

    assertThat(dry.get("rewritten_manifests")).isEqualTo(2);
    assertThat(dry.get("snapshot_id")).isNull();
    assertThat(pass.get("manifests_after")).isEqualTo(1);
    assertThat(
            call(
                "SELECT snapshot_id FROM by_stock.db.`calls-1$snapshots` WHERE operation = 'replace'"))
        .containsExactly(Map.of("snapshot_id", pass.get("snapshot_id")));
    assertThat(columns.get(0))
        .containsEntry("column_name", "name")
        .containsEntry("covered_files", 4L)
        .containsEntry("index_keys", 6L);
    assertThat(funnel)
        .map(row -> row.get("stage") + " " + row.get("files"))
        .startsWith("total 4")
        .endsWith("file column statistics 3", "value index 1", "planned 1");
    assertThat(call("SELECT id FROM lake.db.`calls-1` WHERE name = 'm'"))
        .containsExactly(Map.of("id", 3));
    assertThat(Plans.of("lake").since(before).onServer()).isPositive();
    assertThat(call("SHOW PROCEDURES IN lake.sys"))
        .map(row -> row.get("procedure name"))
        .containsExactly("compact_manifest", "explain_scan", "index");
  }

  @Test
  void aMistakeInACallIsNamedAndNothingIsWritten() {
    change(Planning.STOCK, "CREATE TABLE $db.mistakes (id INT)");
    change(Planning.STOCK, "INSERT INTO $db.mistakes VALUES (1)");
    Map<String, String> mistakes =
        Map.of(
            "CALL lake.sys.compact_manifest('db.mistakes', 'sideways')", "Unknown order 'sideways'",
            "CALL lake.sys.compact_manifest('db.mistakes', 'bucket-first')",
                "Cannot sort lake.db.mistakes by bucket-first",
            "CALL lake.sys.compact_manifest('mistakes')", "such as 'db.t'",
            "CALL lake.sys.compact_manifest('by_stock.db.mistakes')", "catalog by_stock",
            "CALL lake.sys.explain_scan('db.none')", "db.none",
            "CALL lake.db.explain_scan('db.mistakes')", "explain_scan",
            "SELECT * FROM lake.db.missing", "'missing' not found",
            "CREATE CATALOG typed WITH ('type' = 'lakeplan', 'catalog-type' = 'rest')",
                "set lakeplan.delegate to rest");

    mistakes.forEach(
        (statement, words) ->
            assertThatThrownBy(() -> call(statement)).as(statement).hasStackTraceContaining(words));
    assertThat(call("SELECT * FROM by_stock.db.`mistakes$snapshots`")).hasSize(1);
  }
}
