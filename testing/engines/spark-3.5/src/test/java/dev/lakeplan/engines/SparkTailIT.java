package dev.lakeplan.engines;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakeplan.testing.Http;
import dev.lakeplan.testing.Planning;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Follows the commits that Spark makes. */
class SparkTailIT {
  private static final Spark SPARK = Spark.SHARED;

  private static List<String> paths(JsonNode change, String prefix) {
    List<String> paths = new ArrayList<>();
    for (String list : List.of(prefix + "-files", prefix + "-delete-files")) {
      change.get(list).forEach(file -> paths.add(file.get("file-path").asText()));
    }
    return paths;
  }

  @ParameterizedTest
  @CsvSource({"2, copy-on-write", "2, merge-on-read", "3, merge-on-read"})
  void tailEmitsTheFilesThatEachStatementAddsAndRemoves(int version, String mode) {
    String table = SparkProceduresIT.bucketed(version);
    SPARK.change(
        table,
        "ALTER TABLE $t SET TBLPROPERTIES ('write.delete.mode' = '%1$s', 'write.update.mode' = '%1$s')"
            .formatted(mode));
    String query = "SELECT file_path FROM $t.files";
    List<String> files = new ArrayList<>(SPARK.sql(Planning.STOCK, table, query));
    String[] tail = {
      "tail", "db." + table, "--on-change", "emit", "--consumer", "test", "--no-follow", "--json"
    };
    SPARK.program.run(tail).text();

    SPARK.change(table, "DELETE FROM $t WHERE id = 7", "UPDATE $t SET key = 'new' WHERE id < 60");

    List<JsonNode> changes = SPARK.program.run(tail).text().lines().map(Http::parse).toList();
    assertThat(changes).hasSize(2);
    for (JsonNode change : changes) {
      paths(change, "removed").forEach(files::remove);
      files.addAll(paths(change, "added"));
      assertThat(files)
          .containsExactlyInAnyOrderElementsOf(
              SPARK.sql(
                  Planning.STOCK, table, query + " VERSION AS OF " + change.get("snapshot-id")));
    }
    assertThat(changes.get(1).get("added-delete-files"))
        .filteredOn(file -> file.hasNonNull("replaces"))
        .hasSize(version - 2);
  }
}
