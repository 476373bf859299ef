package dev.lakeplan.engines;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakeplan.testing.Planning;
import dev.lakeplan.testing.Plans;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The jar for this version of Spark. The catalog {@code lake} has its class. */
class SparkProceduresIT {
  private static final Spark SPARK = Spark.SHARED;
  private static final String CATALOG_CLASS = "dev.lakeplan.spark.LakeplanSparkCatalog";

  @BeforeAll
  static void addLake() {
    addCatalog("lake", Map.of());
  }

  private static void addCatalog(String name, Map<String, String> more) {
    SPARK.addCatalog(name, more);
    SPARK.addCatalog(
        name,
        Map.of(
            "lakeplan.delegate", "rest",
            "uri", SPARK.server.uri().toString(),
            "lakeplan.cache-dir", SPARK.folder.resolve("index").toString()));
    SPARK.session.conf().set("spark.sql.catalog." + name, CATALOG_CLASS);
  }

  /** Three commits, each with files in all four buckets. The key of a row is the MD5 of its id. */
  static String bucketed(int version) {
    String insert = "INSERT INTO $t SELECT id, md5(string(id)) FROM range(%d, 120, 3)";
    return SPARK.create(
        """
        CREATE TABLE $t (id bigint, key string) USING iceberg PARTITIONED BY (bucket(4, id))
        TBLPROPERTIES ('format-version' = '%d')"""
            .formatted(version),
        insert.formatted(0),
        insert.formatted(1),
        insert.formatted(2));
  }

  private static List<Row> call(String table, String call) {
    return SPARK.session.sql(call.replace("$name", "db." + table)).collectAsList();
  }

  private static List<Path> filesOf(String table) throws IOException {
    try (Stream<Path> files =
        Files.walk(Path.of(URI.create(SPARK.load(Planning.STOCK, table).location())))) {
      return files
          .filter(Files::isRegularFile)
          .filter(file -> !file.toString().contains("/queries/"))
          .sorted()
          .toList();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void compactManifestSortsInOneCommitThatChangesNoRowAndSavesNoOption(int version) {
    String table = bucketed(version);
    if (version > 1) {
      SPARK.change(
          table,
          "ALTER TABLE $t SET TBLPROPERTIES ('write.delete.mode' = 'merge-on-read')",
          "DELETE FROM $t WHERE id % 10 = 0");
    }
    List<String> rows = SPARK.sql("lake", table, "SELECT * FROM $t");
    Table before = SPARK.load(Planning.STOCK, table);

    Row report =
        call(
                table,
                """
                CALL lake.system.compact_manifest(table => '$name',
                  manifest_sort_order => 'bucket-first', manifest_sort_max_rewrite_size => '1 gb')""")
            .get(0);

    Table after = SPARK.load(Planning.STOCK, table);
    assertThat(report.<Long>getAs("snapshot_id")).isEqualTo(after.currentSnapshot().snapshotId());
    assertThat(after.currentSnapshot().parentId()).isEqualTo(before.currentSnapshot().snapshotId());
    assertThat(report.<String>getAs("sort_order")).isEqualTo("bucket-first");
    assertThat(List.<Integer>of(report.getAs("runs_before"), report.getAs("runs_after")))
        .containsExactly(3, 1);
    assertThat(report.<Integer>getAs("manifests_after"))
        .isEqualTo(after.currentSnapshot().allManifests(after.io()).size());
    assertThat(after.properties()).isEqualTo(before.properties());
    assertThat(SPARK.sql(Planning.STOCK, table, "SELECT * FROM $t")).isEqualTo(rows);
    assertThat(SPARK.sql("lake", table, "SELECT * FROM $t")).isEqualTo(rows);
  }

  @Test
  void aDryRunReportsWhatTheCommandDoesAndWritesNothing() throws IOException {
    String table = bucketed(2);
    List<Path> files = filesOf(table);
    JsonNode command =
        SPARK
            .program
            .run("compact-manifests", "db." + table, "--force", "--dry-run", "--json")
            .json();

    Row report =
        call(
                table,
                "/* a */ -- b\n call `lake`.SYS.Compact_Manifest(TABLE => '$name', force => true, dry_run => true)")
            .get(0);

    assertThat(report.<Long>getAs("rewritten_bytes"))
        .isEqualTo(command.get("rewritten-bytes").asLong())
        .isPositive();
    assertThat(List.<Boolean>of(report.getAs("sorted"), report.getAs("dry_run")))
        .containsOnly(true);
    assertThat(report.<Long>getAs("snapshot_id")).isNull();
    assertThat(filesOf(table)).isEqualTo(files);
  }

  @ParameterizedTest
  @ValueSource(strings = {"sideways", "bucket-first"})
  void aWrongOrderFailsWithTheCommandsMessageAndWritesNothing(String order) throws IOException {
    String table =
        SPARK.create(
            "CREATE TABLE $t USING iceberg AS SELECT 1 AS id", "INSERT INTO $t VALUES (2)");
    List<Path> files = filesOf(table);
    String message = SPARK.program.run("compact-manifests", "db." + table, "--order", order).err();

    assertThatThrownBy(
            () -> call(table, "CALL lake.sys.compact_manifest('$name', '" + order + "')"))
        .hasMessageContaining(order)
        .satisfies(
            failure ->
                assertThat(message).contains(failure.getMessage().replace("lake.db.", "db.")));
    assertThat(filesOf(table)).isEqualTo(files);
  }

  @Test
  void indexAndTheCommandBuildOneIndexWhichExplainScanShows() {
    String table = bucketed(2);
    String seven = SPARK.sql("lake", "", "SELECT md5('7')").get(0);
    String explain =
        "CALL lake.system.explain_scan(table => '$name', filter => \"KEY = '%s'\")"
            .formatted(seven);
    assertThat(
            call(
                    table,
                    "CALL lake.system.index(table => '$name', columns => 'key', dry_run => true)")
                .get(0)
                .<Long>getAs("covered_files"))
        .isZero();

    List<Row> columns = call(table, "CALL lake.system.index('$name', 'key, id')");

    assertThat(columns)
        .map(row -> row.getAs("column_name") + " " + row.getAs("covered_files"))
        .containsExactlyInAnyOrder("key 12", "id 12");
    SPARK.change(table, "INSERT INTO $t VALUES (1000, 'a'), (1000, 'z')");
    SPARK.program.run("index", "db." + table).text();
    SPARK.change(table, "INSERT INTO $t VALUES (1001, '0'), (1001, 'z')");
    assertThat(call(table, "CALL lake.sys.index(table => '$name', drop_columns => 'id')"))
        .map(row -> row.mkString(","))
        .satisfiesExactly(
            key -> assertThat(key).startsWith("key,false,14,14,124,"),
            id -> assertThat(id).startsWith("id,true,"));
    List<Row> funnel = call(table, explain);
    assertThat(funnel)
        .map(row -> row.getString(0))
        .startsWith("total", "manifest partition ranges")
        .endsWith("value index", "planned");
    assertThat(funnel).map(row -> row.<Long>getAs("files")).startsWith(14L).endsWith(1L, 1L);
    assertThat(funnel.stream().mapToLong(row -> row.<Long>getAs("removed_files")).sum())
        .isEqualTo(13);
    assertThat(SPARK.sql("lake", table, "SELECT id FROM $t WHERE key = md5('7')"))
        .containsExactly("7");
  }

  @ParameterizedTest
  @ValueSource(strings = {"snappy", "gzip", "lz4"})
  void indexReadsEachCompressionThatSparkWrites(String codec) {
    String table =
        SPARK.create(
            """
            CREATE TABLE $t USING iceberg TBLPROPERTIES ('write.parquet.compression-codec' = '%s')
            AS SELECT id FROM range(0, 10, 1, 1)"""
                .formatted(codec));

    assertThat(call(table, "CALL lake.system.index('$name', 'id')").get(0).mkString(","))
        .startsWith("id,false,1,1,10,");
  }

  @Test
  void theCatalogPlansWithLakeplanAndKeepsIcebergsProceduresAndSyntax() {
    String table = bucketed(2);
    SPARK.sql("lake", table, "ALTER TABLE $t WRITE ORDERED BY key");
    Plans before = Plans.of("lake");

    List<Row> rewritten =
        call(
            table,
            """
        CALL lake.system.rewrite_data_files(table => '$name', strategy => 'sort',
          sort_order => 'key DESC', where => "key != 'index'", options => map('rewrite-all', 'true'))""");

    assertThat(rewritten.get(0).getInt(0)).isEqualTo(12);
    assertThat(Plans.of("lake").since(before).onServer()).isPositive();
    assertThatThrownBy(() -> call(table, "SELEC 1")).isInstanceOf(ParseException.class);
    if (!Spark.IS_SPARK_3) {
      assertThat(SPARK.sql("lake", "", "SHOW PROCEDURES IN lake.system").toString())
          .contains("explain_scan", "rewrite_manifests");
    }
  }

  @Test
  void aTableWithoutSnapshotsHasNothingToDo() throws IOException {
    String table = SPARK.create("CREATE TABLE $t (id int) USING iceberg");
    List<Path> files = filesOf(table);

    assertThat(
            call(table, "CALL lake.sys.compact_manifest('$name')")
                .get(0)
                .<Integer>getAs("rewritten_manifests"))
        .isZero();
    assertThat(call(table, "CALL lake.sys.explain_scan('$name')"))
        .map(row -> row.<Long>getAs("files"))
        .containsOnly(0L);
    assertThat(filesOf(table)).isEqualTo(files);
  }

  @Test
  void aMistakeIsNamed() {
    String table = SPARK.create("CREATE TABLE $t USING iceberg AS SELECT 1 AS id");
    addCatalog("typed", Map.of("type", "rest"));
    Map<String, String> mistakes =
        Map.of(
            "lake.sys.compact_manifest('db.none')", "db.none",
            "lake.sys.compact_manifest('')", "must name a table",
            "lake.sys.compact_manifest('$name.files')", "is a metadata table",
            "lake.sys.compact_manifest('by_stock.$name')", "catalog by_stock",
            "lake.sys.compact_manifest('$name', 'partition-first', 'lots')", "max-rewrite-size",
            "lake.sys.explain_scan('$name', 'idd = 1')", "idd",
            "lake.sys.index('$name')", "has no value index",
            "lake.sys.index('$name', 'idd')", "idd");

    mistakes.forEach(
        (call, words) ->
            assertThatThrownBy(() -> call(table, "CALL " + call))
                .as(call)
                .hasMessageContaining(words));
    assertThatThrownBy(() -> call(table, "SELECT * FROM typed.$name"))
        .hasMessageContaining("set lakeplan.delegate to rest");
    if (Spark.IS_SPARK_3) {
      assertThatThrownBy(() -> call(table, "CALL by_stock.system.index('$name')"))
          .hasMessageContaining(CATALOG_CLASS);
    }
  }
}
