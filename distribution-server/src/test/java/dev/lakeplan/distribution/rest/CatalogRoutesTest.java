package dev.lakeplan.distribution.rest;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakeplan.distribution.server.Access;
import dev.lakeplan.distribution.testing.Fixtures;
import dev.lakeplan.distribution.testing.TestServer;
import dev.lakeplan.testing.Http;
import java.io.IOException;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.Endpoint;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.rest.responses.ConfigResponseParser;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CatalogRoutesTest {
  private static final String TABLES = "/v1/namespaces/db/tables";

  @TempDir static Path warehouse;
  private static TestServer server;
  private static Http http;

  @BeforeAll
  static void start() {
    server = new TestServer(warehouse, Map.of());
    http = server.http();
  }

  @BeforeEach
  void reset() {
    server.clear();
    http.post("/v1/namespaces", "{'namespace': ['db']}").ok();
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @Test
  void answersHealth() {
    assertThat(http.get("/health").ok().path("status").asText()).isEqualTo("ok");
  }

  @Test
  void theConfigListsTheCatalogAndPlanningEndpoints() {
    assertThat(ConfigResponseParser.fromJson(http.get("/v1/config").ok()).endpoints())
        .hasSize(28)
        .doesNotHaveDuplicates()
        .contains(
            Endpoint.V1_SUBMIT_TABLE_SCAN_PLAN,
            Endpoint.V1_FETCH_TABLE_SCAN_PLAN,
            Endpoint.V1_CANCEL_TABLE_SCAN_PLAN,
            Endpoint.V1_FETCH_TABLE_SCAN_PLAN_TASKS,
            Endpoint.V1_REGISTER_VIEW);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"{", "", "null", "[]", "7", "{\"name\": {}, \"updates\": 1, \"filter\": 1} x"})
  void everyRouteWithABodyRefusesMalformedJson(String body) {
    Fixtures.table(server.warehouse(), "t", 2);
    assertThat(server.routes())
        .filteredOn(route -> route.method().equals("POST") && route.access() == Access.WRITE)
        .filteredOn(route -> !route.path().matches(".*/upkeep/(pause|resume)"))
        .isNotEmpty()
        .allSatisfy(
            route -> {
              String path =
                  route.servedPath().replace("{namespace}", "db").replaceAll("\\{.*?}", "t");
              http.send("POST", path, BodyPublishers.ofString(body))
                  .assertError(400, "Malformed JSON");
            });
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'properties': {'a': null}",
        "'properties': {'format-version': '99'}",
        "'properties': {'format-version': 'x'}",
        "'properties': {'write.metadata.compression-codec': 'x'}",
        "'partition-spec': {'spec-id': 0, 'fields': [{'source-id': 9, 'name': 'p', 'transform': 'identity'}]}",
        "'partition-spec': {'spec-id': 0, 'fields': [{'source-id': 1, 'name': 'p', 'transform': 'day'}]}",
        "'write-order': {'order-id': 1, 'fields': [{'source-id': 9, 'transform': 'identity', 'direction': 'asc', 'null-order': 'nulls-last'}]}",
        "'location': ''"
      })
  void anImpossibleTableIsTheClientsMistake(String field) {
    http.post(TABLES, "{'name': 't', 'schema': %s, %s}", Fixtures.SCHEMA_JSON, field)
        .assertError(400);
    http.get(TABLES + "/t").assertError(404);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'action': 'set-current-schema', 'schema-id': 9}",
        "{'action': 'set-default-spec', 'spec-id': 9}",
        "{'action': 'set-default-sort-order', 'sort-order-id': 9}",
        "{'action': 'set-snapshot-ref', 'ref-name': 'main', 'type': 'branch', 'snapshot-id': 9}",
        "{'action': 'upgrade-format-version', 'format-version': 1}",
        "{'action': 'set-current-view-version', 'view-version-id': 1}",
        "{'action': 'set-properties', 'updates': {'write.metadata.compression-codec': 'x'}}",
        "{'action': 'shred'}"
      })
  void anImpossibleUpdateIsADefiniteFailure(String update) {
    Fixtures.table(server.warehouse(), "t", 2);
    String before = http.get(TABLES + "/t").text();
    assertThat(http.post(TABLES + "/t", "{'updates': [%s]}", update).status()).isIn(400, 406);
    assertThat(http.get(TABLES + "/t").text()).isEqualTo(before);
  }

  @Test
  void aTypeThatTheFormatVersionLacksIsTheClientsMistake() {
    String schema = Fixtures.SCHEMA_JSON.replace("binary", "variant");
    http.post(TABLES, "{'name': 't', 'schema': %s}", schema).assertError(400, "until v3");

    Fixtures.table(server.warehouse(), "t", 2);
    http.post(TABLES + "/t", "{'updates': [{'action': 'add-schema', 'schema': %s}]}", schema)
        .assertError(400, "until v3");
  }

  @Test
  void aCreatingCommitWithoutASchemaIsADefiniteFailure() {
    http.post(TABLES + "/t", "{'requirements': [{'type': 'assert-create'}], 'updates': []}")
        .assertError(400);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"a b", "a+b", "a/b", "100%", "%2F", "a;b", "a?b#c", "a\\b", "żółć", "rename"})
  void namesSurviveTheJavaClient(String name) throws IOException {
    Namespace namespace = Namespace.of("db", name);
    TableIdentifier table = TableIdentifier.of(namespace, name + ".t");
    try (RESTCatalog catalog = server.catalog("lake", Map.of())) {
      catalog.createNamespace(namespace);
      catalog.createNamespace(Namespace.of("db", name, "child"));
      catalog.createTable(table, Fixtures.SCHEMA);

      assertThat(catalog.listNamespaces(namespace))
          .containsExactly(Namespace.of("db", name, "child"));
      assertThat(catalog.listTables(namespace)).containsExactly(table);
      assertThat(catalog.loadTable(table).location())
          .isEqualTo("file://" + warehouse + "/db/" + name + "/" + name + ".t");
    }
  }

  @Test
  void aPlusIsASpaceOnlyFromJavaClients() {
    http.post("/v1/namespaces", "{'namespace': ['a b']}").ok();
    http.post("/v1/namespaces", "{'namespace': ['a+b']}").ok();

    assertThat(http.asJava().get("/v1/namespaces/a+b").ok().at("/namespace/0").asText())
        .isEqualTo("a b");
    assertThat(http.asJava().get("/v1/namespaces/a%2Bb").ok().at("/namespace/0").asText())
        .isEqualTo("a+b");
    assertThat(http.get("/v1/namespaces/a+b").ok().at("/namespace/0").asText()).isEqualTo("a+b");
    assertThat(http.get("/v1/namespaces/a%20b").ok().at("/namespace/0").asText()).isEqualTo("a b");
  }

  @Test
  void aDottedLevelIsNotASecondNameForNestedLevels() {
    http.post("/v1/namespaces", "{'namespace': ['a.b']}").assertError(400, "cannot hold a dot");
    http.post("/v1/namespaces", "{'namespace': ['a', 'b']}").ok();
    http.post("/v1/namespaces/a%1fb/tables", "{'name': 't', 'schema': %s}", Fixtures.SCHEMA_JSON)
        .ok();

    http.get("/v1/namespaces/a.b").assertError(404);
    http.delete("/v1/namespaces/a.b/tables/t").assertError(404);
    http.post(
            "/v1/tables/rename",
            "{'source': {'namespace': ['a.b'], 'name': 't'}, 'destination': {'namespace': ['db'], 'name': 't'}}")
        .assertError(404);
    http.get("/v1/namespaces/a%1Fb/tables/t").ok();
  }

  @ParameterizedTest
  @ValueSource(strings = {"[]", "['']", "['a\\u001fb']"})
  void aNamespaceThatNoUrlCouldNameIsRefused(String levels) {
    http.post("/v1/namespaces", "{'namespace': %s}", levels).assertError(400);
  }

  @Test
  void aNameThatNoFolderCouldHaveIsRefused() {
    http.post("/v1/namespaces", "{'namespace': ['%s']}", "é".repeat(111))
        .assertError(400, "220 bytes");
  }

  @Test
  void listingsArePagedOnRequest() {
    List.of("a", "b", "c").forEach(name -> Fixtures.table(server.warehouse(), name, 2));

    JsonNode first = http.get(TABLES + "?pageToken=&pageSize=2").ok();
    JsonNode second =
        http.get(TABLES + "?pageSize=2&pageToken=" + first.path("next-page-token").asText()).ok();

    assertThat(first.findValuesAsText("name")).containsExactly("a", "b");
    assertThat(second.findValuesAsText("name")).containsExactly("c");
    assertThat(second.hasNonNull("next-page-token")).isFalse();
    assertThat(http.get(TABLES + "?pageSize=2").ok().path("identifiers")).hasSize(3);
    assertThat(http.get(TABLES + "?pageToken=1&pageSize=2147483647").ok().path("identifiers"))
        .hasSize(2);
  }

  @Test
  void badQueryParametersAreNamed() {
    Fixtures.table(server.warehouse(), "t", 2);
    http.get(TABLES + "?pageToken=-1").assertError(400, "pageToken");
    http.get(TABLES + "?pageToken=&pageSize=0").assertError(400, "pageSize");
    http.get(TABLES + "/t?snapshots=some").assertError(400, "snapshots");
    http.delete(TABLES + "/t?purgeRequested=yes").assertError(400, "purgeRequested");
    http.get("/v1/namespaces?parent=%FF").assertError(400);
  }

  @Test
  void aPurgeThatFailsAfterTheDropDoesNotClaimThatThereWasNoTable() {
    Table table = Fixtures.table(server.warehouse(), "t", 2, 1);
    table.io().deleteFile(table.currentSnapshot().manifestListLocation());

    http.delete(TABLES + "/t?purgeRequested=true").assertError(500, "Dropped db.t");
  }

  @Test
  void concurrentCommitsAreAllKept() throws Exception {
    Fixtures.table(server.warehouse(), "t", 2);
    TableIdentifier name = TableIdentifier.of("db", "t");
    server
        .warehouse()
        .tables()
        .loadTable(name)
        .updateProperties()
        .set(TableProperties.COMMIT_NUM_RETRIES, "50")
        .set(TableProperties.COMMIT_MAX_RETRY_WAIT_MS, "100")
        .commit();
    ExecutorService writers = Executors.newFixedThreadPool(4);
    try (RESTCatalog catalog = server.catalog("lake", Map.of())) {
      IntStream.range(0, 8)
          .mapToObj(
              id ->
                  CompletableFuture.runAsync(
                      () -> Fixtures.append(catalog.loadTable(name), id, id + 1), writers))
          .toList()
          .forEach(CompletableFuture::join);
    } finally {
      writers.shutdown();
    }
    assertThat(Fixtures.ids(http.post(TABLES + "/t/plan", "{}").ok()))
        .containsExactlyInAnyOrderElementsOf(Fixtures.range(0, 8));
  }
}
