package dev.lakeplan.distribution.rest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakeplan.distribution.config.Key;
import dev.lakeplan.distribution.server.Route;
import dev.lakeplan.distribution.testing.Fixtures;
import dev.lakeplan.distribution.testing.Http;
import dev.lakeplan.distribution.testing.TestServer;
import java.io.IOException;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The rules that keep a Java engine from losing rows when it rewrites files. */
class SafetyRulesTest {
  private static final String DB = "/v1/namespaces/db";
  private static final String FILTER = "{'filter': {'type': 'eq', 'term': 'id', 'value': 1}}";

  @TempDir static Path warehouse;
  private static TestServer server;
  private static Http http;

  @BeforeAll
  static void start() {
    server = new TestServer(warehouse, Map.of());
    http = server.http();
    Fixtures.table(server.warehouse(), "v2", 2, 3);
    Fixtures.table(server.warehouse(), "v3", 3, 3);
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @Test
  void aJavaClientIsToldToPlanV3TablesItself() {
    Http java = http.asJava();
    String create =
        "{'name': '%s', 'stage-create': %s, 'schema': %s, 'properties': {'format-version': '3'}}";
    JsonNode loaded = java.get(DB + "/tables/v3").ok();

    assertThat(
            List.of(
                loaded,
                java.get(DB + "/tables/v3?snapshots=refs").ok(),
                java.post(DB + "/tables", create, "created", false, Fixtures.SCHEMA_JSON).ok(),
                java.post(DB + "/tables", create, "staged", true, Fixtures.SCHEMA_JSON).ok(),
                java.post(
                        DB + "/register",
                        "{'name': 'again', 'metadata-location': %s}",
                        loaded.get("metadata-location"))
                    .ok()))
        .extracting(SafetyRulesTest::mode)
        .containsOnly("client");
  }

  @Test
  void everyoneElseChooses() {
    assertThat(mode(http.asJava().get(DB + "/tables/v2").ok())).isEmpty();
    assertThat(mode(http.asJava().readOnly().get(DB + "/tables/v3").ok())).isEmpty();
    assertThat(mode(http.with("X-Client-Version", "PyIceberg 0.11.1").get(DB + "/tables/v3").ok()))
        .isEmpty();
  }

  @Test
  void serverPlanningIsImposedOnlyWhereItIsSafe() {
    try (TestServer imposing =
        new TestServer(warehouse, Map.of(Key.SCAN_PLANNING_MODE, "server"))) {
      Http java = imposing.http().asJava();
      assertThat(mode(java.get(DB + "/tables/v2").ok())).isEqualTo("server");
      assertThat(mode(java.get(DB + "/tables/v3").ok())).isEqualTo("client");
      assertThat(mode(java.readOnly().get(DB + "/tables/v3").ok())).isEqualTo("server");
    }
  }

  @Test
  void onlyAJavaClientThatMayWriteGetsGuardedResiduals() {
    assertThat(residual(http.asJava(), "v2")).contains("void");
    assertThat(residual(http.asJava().readOnly(), "v2")).contains("\"eq\"").doesNotContain("void");
    assertThat(residual(http.asJava().readOnly(), "v3")).contains("\"eq\"").doesNotContain("void");
    assertThat(residual(http, "v3")).contains("\"eq\"").doesNotContain("void");
  }

  @Test
  void aHandleFromBeforeAnUpgradeIsToldToReload() throws IOException {
    Table table = Fixtures.table(server.warehouse(), "upgraded", 2, 3);
    TableIdentifier name = TableIdentifier.of("db", "upgraded");
    try (RESTCatalog catalog = server.catalog("lake", Map.of("scan-planning-mode", "server"))) {
      Table stale = catalog.loadTable(name);
      table.updateProperties().set(TableProperties.FORMAT_VERSION, "3").commit();

      assertThatThrownBy(() -> stale.newScan().planFiles())
          .hasMessageContaining("406")
          .hasMessageFindingMatch("(?i)reload");
      assertThat(catalog.loadTable(name).newScan().planFiles()).hasSize(3);
    }
  }

  @Test
  void aReadOnlyClientIsRefusedByEveryRouteThatChangesSomething() {
    for (Route route : server.routes()) {
      boolean reads =
          route.method().matches("GET|HEAD")
              || route.path().matches(".*/(plan|tasks|metrics|plan/\\{plan-id})");
      String path = route.servedPath().replace("{namespace}", "db").replaceAll("\\{.*?}", "v2");
      Http.Answer answer =
          http.asJava()
              .readOnly()
              .send(
                  route.method(),
                  path.replace("/tail", "/tail?wait-ms=0"),
                  BodyPublishers.noBody());
      assertThat(answer.status() == 403).as("%s: %s", route, answer).isEqualTo(!reads);
    }
  }

  @Test
  void anUnknownKindOfAccessIsRefused() {
    http.with("X-Lakeplan-Access", "readonly")
        .get("/v1/config")
        .assertError(400, "'readonly'", "read-only");
  }

  private static String mode(JsonNode loaded) {
    return loaded.at("/config/scan-planning-mode").asText();
  }

  private static String residual(Http client, String table) {
    return client
        .post(DB + "/tables/" + table + "/plan", FILTER)
        .ok()
        .at("/file-scan-tasks/0/residual-filter")
        .toString();
  }
}
