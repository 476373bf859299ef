package dev.lakeplan.distribution.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakeplan.server.LakeplanServer;
import dev.lakeplan.testing.Http;
import dev.lakeplan.testing.ShuffledTable;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class QueriesCommandTest {

  @TempDir private Path folder;

  @Test
  void queriesInspectAndTablesGiveACommandThatCuresTheScans() {
    try (LakeplanServer server =
        LakeplanServer.start(Map.of("warehouse", folder.toString(), "port", "0"))) {
      ShuffledTable.create(server.warehouse().tables(), "db.t");
      assertThat(Run.in(folder, "queries", "db.t").text()).startsWith("No scans of db.t");
      Http http = new Http(server.uri());
      for (int i = 0; i < 20; i++) {
        http.post(
                "/v1/namespaces/db/tables/t/plan",
                "{'filter': {'type': 'eq', 'term': 'id', 'value': %d}}",
                9_000 + i)
            .ok();
      }
      http.post("/v1/namespaces/db/tables/t/plan", "{}").ok();
    }
    String cure = "lakeplan index db.t --columns id --warehouse " + folder;
    assertThat(Run.in(folder, "queries", "db.t").text())
        .containsSubsequence(
            "id = ?",
            "20, by REST client",
            "bounds span 100%",
            cure,
            "About 1 file",
            "(no filter)",
            "Nothing would help");
    assertThat(Run.in(folder, "inspect", "db.t").text()).contains(cure);
    assertThat(Run.in(folder, "tables").text()).contains(cure);

    Run.in(folder, "index", "db.t", "--columns", "id").text();
    JsonNode after = Run.in(folder, "queries", "db.t", "--json").json();
    assertThat(after.get("advice")).isEmpty();
    assertThat(after.at("/shapes/0/cause").asText()).contains("pruning should now work");
  }
}
