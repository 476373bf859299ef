package dev.lakeplan.engines;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lakeplan.testing.Http;
import dev.lakeplan.testing.Planning;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class SparkValueIndexIT {
  private static final Spark SPARK = Spark.SHARED;

  /** Four files whose bounds all hold most keys. The key of a row is the MD5 of its id. */
  private static String indexed(String mode) {
    String table =
        SPARK.create(
            """
            CREATE TABLE $t USING iceberg
            TBLPROPERTIES ('write.delete.mode' = '%1$s', 'write.update.mode' = '%1$s') AS
            SELECT id, md5(string(id)) AS key, 0 AS v, CAST(hash(id) / 100 AS decimal(20, 2)) AS amount,
              named_struct('at', timestamp_seconds(pmod(hash(id), 100000000))) AS event
            FROM range(0, 400, 1, 4)\
            """
                .formatted(mode));
    SPARK.program.run("index", "db." + table, "--columns", "key,amount,event.at").text();
    return table;
  }

  private static List<Path> dataFiles(String table) {
    return SPARK.sql(Planning.STOCK, table, "SELECT file_path FROM $t.data_files").stream()
        .map(location -> Path.of(URI.create(location)))
        .toList();
  }

  @Test
  void queriesGiveTheRowsOfStockPlanning() {
    String table = indexed("copy-on-write");
    SPARK.change(
        table, "INSERT INTO $t SELECT id + 1000, key, v, amount, event FROM $t WHERE id = 7");

    for (String filter :
        List.of(
            "key = md5('7')",
            "key IN (md5('7'), md5('399'), 'none') OR id = 150",
            "amount = CAST(hash(7L) / 100 AS decimal(20, 2))",
            "event.at = timestamp_seconds(pmod(hash(207L), 100000000))",
            "key != md5('7')")) {
      SPARK.compare(table, "SELECT * FROM $t WHERE " + filter);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "SERVER, copy-on-write",
    "EMBEDDED, copy-on-write",
    "SERVER, merge-on-read",
    "EMBEDDED, merge-on-read"
  })
  void aStatementByKeyReadsOnlyTheFileThatHoldsIt(Planning planning, String mode)
      throws IOException {
    String table = indexed(mode);
    Path holding =
        Path.of(
            URI.create(
                SPARK.sql(Planning.STOCK, table, "SELECT _file FROM $t WHERE id = 7").get(0)));
    List<Path> others = dataFiles(table).stream().filter(file -> !file.equals(holding)).toList();
    assertThat(others).hasSize(3);
    for (Path file : others) {
      Files.move(file, Path.of(file + ".hidden"));
    }

    assertThat(SPARK.scan(planning, table, "SELECT id FROM $t WHERE key = md5('7')"))
        .containsExactly("7");
    SPARK.scan(planning, table, "UPDATE $t SET v = 1 WHERE key = md5('7')");
    SPARK.scan(planning, table, "DELETE FROM $t WHERE key = md5('8')");

    for (Path file : others) {
      Files.move(Path.of(file + ".hidden"), file);
    }
    assertThat(SPARK.sql(Planning.STOCK, table, "SELECT count(id + 1), sum(v) FROM $t"))
        .containsExactly("399,1");
  }

  @ParameterizedTest
  @EnumSource(names = {"SERVER", "EMBEDDED"})
  void aDeleteOfKeysThatNoFileHoldsSucceeds(Planning planning) {
    String table = indexed("copy-on-write");
    String beyondBounds =
        IntStream.range(1_000, 1_300).mapToObj(id -> "" + id).collect(Collectors.joining(","));

    SPARK.scan(planning, table, "DELETE FROM $t WHERE key = md5('none')");
    SPARK.scan(planning, table, "DELETE FROM $t WHERE id IN (" + beyondBounds + ")");

    assertThat(SPARK.sql(Planning.STOCK, table, "SELECT count(id + 1) FROM $t"))
        .containsExactly("400");
  }

  @ParameterizedTest
  @EnumSource
  void eachScanCountsOnceInTheQueryLog(Planning planning) {
    String table =
        SPARK.create(
            "CREATE TABLE $t USING iceberg AS SELECT id, md5(string(id)) AS key FROM range(0, 400, 1, 4)");
    for (int id = 0; id < 3; id++) {
      SPARK.sql(planning, table, "SELECT id FROM $t WHERE key = md5('%d')".formatted(id));
    }
    // It is counted after the others, so no report of theirs is still on its way when it shows.
    SPARK.sql(Planning.STOCK, table, "SELECT id FROM $t WHERE key > 'a'");
    Http http = new Http(SPARK.server.uri());
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () ->
                assertThat(
                        http.get("/v1/namespaces/db/tables/" + table + "/queries")
                            .ok()
                            .get("shapes"))
                    .map(shape -> shape.get("filter").asText() + " " + shape.get("scans"))
                    .containsExactlyInAnyOrder("key = ? 3", "key > ? 1"));
  }
}
