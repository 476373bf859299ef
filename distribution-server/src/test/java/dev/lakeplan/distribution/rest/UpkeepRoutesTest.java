package dev.lakeplan.distribution.rest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakeplan.distribution.config.Key;
import dev.lakeplan.distribution.testing.TestServer;
import dev.lakeplan.distribution.warm.IndexKeeper;
import dev.lakeplan.testing.Http;
import dev.lakeplan.testing.Relay;
import dev.lakeplan.testing.UpsertedTable;
import dev.lakeplan.upkeep.internal.UpkeepService;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UpkeepRoutesTest {
  private static final String TABLE = "/v1/namespaces/db/tables/t";
  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static final Map<Key, String> PROMPT =
      Map.of(
          Key.UPKEEP_INTERVAL,
          "20ms",
          Key.KEEP_INDEXED_INTERVAL,
          "5ms",
          Key.UPKEEP_POLICY,
          "delay=50ms");
  private static final Map<String, String> TOKENS =
      Map.of(
          "LAKEPLAN_AUTH_TOKENS_READER_SECRET", "reader",
          "LAKEPLAN_AUTH_TOKENS_WRITER_SECRET", "writer",
          "LAKEPLAN_AUTH_TOKENS_WRITER_ACCESS", "write");

  @TempDir private Path folder;

  private static JsonNode awaitJob(Http http, String kind) {
    Http.Answer started = http.post(TABLE + "/upkeep/jobs", "{'job': '%s'}", kind);
    assertThat(started.status()).as(started.text()).isEqualTo(202);
    String job = TABLE + "/upkeep/jobs/" + started.json().get("id").asText();
    return await()
        .atMost(PATIENCE)
        .until(() -> http.get(job).ok(), found -> found.hasNonNull("finished-ms"));
  }

  private static void startService(TestServer server) {
    server.part(IndexKeeper.class).start();
    server.part(UpkeepService.class).start();
  }

  @Test
  void eachCommandHasARoute() {
    try (TestServer server = new TestServer(folder, Map.of())) {
      Http http = server.http();
      UpsertedTable table = UpsertedTable.create(server.warehouse().tables(), "db.t").upsert(0, 4);
      table.write(9);
      UpsertedTable.create(server.warehouse().tables(), "other.t");

      assertThat(http.get("/v1/tables").ok().get("tables").findValuesAsText("table"))
          .containsExactly("db.t", "other.t");
      assertThat(http.get("/v1/tables?pattern=o*").ok().get("tables")).hasSize(1);
      http.get("/v1/tables?pattern=" + folder).assertError(404);
      assertThat(http.get(TABLE + "/inspect").ok().at("/health/needs/0/job").asText())
          .isEqualTo("compact");

      assertThat(
              http.post(TABLE + "/upkeep", "{'dry-run': true}").ok().at("/jobs/0/state").asText())
          .isEqualTo("planned");
      assertThat(http.post(TABLE + "/upkeep", "{}").ok().at("/jobs/0/state").asText())
          .isEqualTo("done");
      assertThat(http.get(TABLE + "/inspect").ok().at("/upkeep/jobs")).hasSize(1);

      http.post(TABLE + "/expire", "{'older-than': 'soon'}").assertError(400, "older-than");
      assertThat(
              http.post(TABLE + "/expire", "{'older-than': '0s'}")
                  .ok()
                  .at("/data-files/files")
                  .asInt())
          .isEqualTo(4);
      http.post(TABLE + "/clean", "{'older-than': '0s'}").assertError(400, "allow-recent");
      assertThat(
              http.post(TABLE + "/clean", "{'older-than': '0s', 'allow-recent': true}")
                  .ok()
                  .at("/orphans/files")
                  .asInt())
          .isEqualTo(1);
      assertThat(table.step()).isEqualTo(3);

      table.table().updateProperties().set("gc.enabled", "false").commit();
      http.post(TABLE + "/expire", "{}").assertError(409, "gc.enabled");
      assertThat(awaitJob(http, "clean").get("error").asText()).contains("gc.enabled");
      http.post(TABLE + "/upkeep/jobs", "{'job': 'dust'}").assertError(400, "compact");
      http.get(TABLE + "/upkeep/jobs/1").assertError(404, "no job");
      assertThat(http.get("/metrics").text())
          .contains("lakeplan_upkeep_jobs_total{job=\"clean\",outcome=\"failed\"} 1.0");
    }
  }

  @Test
  void aTableAsksForTheServiceByItsPropertyAndAPauseStopsIt() {
    try (TestServer server = new TestServer(folder, PROMPT)) {
      Http http = server.http();
      UpsertedTable table =
          UpsertedTable.create(server.warehouse().tables(), "db.t", "lakeplan.upkeep=true")
              .upsert(0, 4);
      http.post(TABLE + "/upkeep/pause", "").ok();
      startService(server);

      await()
          .atMost(PATIENCE)
          .until(
              () ->
                  http.get("/metrics")
                      .text()
                      .contains("lakeplan_upkeep_tables{state=\"paused\"} 1.0"));
      assertThat(http.get(TABLE + "/upkeep").ok())
          .isEqualTo(Http.parse("{\"paused\": true, \"jobs\": []}"));

      http.post(TABLE + "/upkeep/resume", "").ok();
      await()
          .atMost(PATIENCE)
          .until(
              () ->
                  http.get("/metrics")
                      .text()
                      .contains(
                          "lakeplan_upkeep_jobs_total{job=\"compact\",outcome=\"done\"} 1.0"));
      assertThat(table.total("data-files")).isEqualTo(2);
    }
  }

  @Test
  void aServerWithTokensCopiesNoOtherTablesRows() {
    try (TestServer server = new TestServer(folder, Map.of(), TOKENS)) {
      UpsertedTable victim = UpsertedTable.create(server.warehouse().tables(), "secret.t");
      UpsertedTable table = UpsertedTable.create(server.warehouse().tables(), "db.t").upsert(0, 1);
      table.table().newAppend().appendFile(victim.write(2)).commit();

      assertThat(awaitJob(server.http().bearer("writer"), "compact").get("error").asText())
          .contains("outside the table's own folders");
      assertThat(table.total("data-files")).isEqualTo(2);
    }
  }

  private TestServer inFrontOf(int port, Map<Key, String> settings, String... more) {
    Map<String, String> environment =
        new HashMap<>(
            Map.of(
                "LAKEPLAN_CATALOG_TYPE",
                "rest",
                "LAKEPLAN_CATALOG_URI",
                "http://127.0.0.1:" + port));
    Stream.of(more)
        .map(each -> each.split("=", 2))
        .forEach(pair -> environment.put(pair[0], pair[1]));
    return new TestServer(folder, settings, environment);
  }

  @Test
  void inFrontOfAnUpstreamTheServiceUsesItsOwnTokenAndACallerMustBeAbleToWrite() {
    try (TestServer upstream = new TestServer(folder, Map.of(), TOKENS);
        TestServer server =
            inFrontOf(upstream.http().server().getPort(), PROMPT, "LAKEPLAN_CATALOG_TOKEN=writer");
        TestServer nameless = inFrontOf(upstream.http().server().getPort(), Map.of())) {
      UpsertedTable table =
          UpsertedTable.create(
              upstream.warehouse().tables(),
              "db.t",
              "lakeplan.upkeep=true",
              "lakeplan.upkeep.expire=true",
              "history.expire.max-snapshot-age-ms=500");
      Http reader = server.http().bearer("reader");
      reader.post(TABLE + "/clean", "{}").assertError(403);
      table.upsert(0, 4);
      startService(server);

      await()
          .atMost(PATIENCE)
          .until(() -> table.total("data-files") == 2 && table.snapshotIds().size() == 1);
      assertThat(table.step()).isEqualTo(3);
      assertThat(table.table().history()).hasSize(1);
      assertThat(reader.get(TABLE + "/upkeep").ok().findValuesAsText("job"))
          .contains("compact", "expire");
      for (String route :
          List.of("/expire", "/clean", "/upkeep", "/upkeep/jobs", "/upkeep/pause")) {
        reader.post(TABLE + route, "{}").assertError(403);
      }
      assertThat(awaitJob(server.http().bearer("writer"), "clean").get("state").asText())
          .isEqualTo("done");
      nameless
          .http()
          .bearer("writer")
          .post(TABLE + "/expire", "{}")
          .assertError(406, "own credentials");
    }
  }

  @Test
  void anOldBranchThatIsWrittenDuringAnExpiryInAnUpstreamStays() throws IOException {
    try (TestServer upstream = new TestServer(folder, Map.of());
        Relay relay = new Relay(upstream.http().server().getPort());
        TestServer server = inFrontOf(relay.port(), Map.of())) {
      UpsertedTable table =
          UpsertedTable.create(upstream.warehouse().tables(), "db.t").upsert(0, 1);
      table.table().manageSnapshots().createBranch("side").setMaxRefAgeMs("side", 1).commit();
      AtomicBoolean raced = new AtomicBoolean();
      relay.judgeBy(
          (port, bytes) -> {
            if (bytes.contains("remove-snapshot-ref") && !raced.getAndSet(true)) {
              table.upsert(1).toBranch("side").commit();
              table.table().manageSnapshots().setMaxRefAgeMs("side", 3_600_000).commit();
            }
            return Relay.Fate.PASS;
          });

      server.http().post(TABLE + "/expire", "{}").ok();

      table.table().refresh();
      assertThat(table.stepAt(table.table().snapshot("side").snapshotId())).isEqualTo(1);
    }
  }

  @Test
  void aRollbackThatAnUpstreamTakesDuringAnExpiryKeepsItsSnapshot() throws IOException {
    try (TestServer upstream = new TestServer(folder, Map.of());
        Relay relay = new Relay(upstream.http().server().getPort());
        TestServer server = inFrontOf(relay.port(), Map.of())) {
      UpsertedTable table =
          UpsertedTable.create(upstream.warehouse().tables(), "db.t").upsert(0, 3);
      long first = table.snapshotIds().get(0);
      AtomicBoolean raced = new AtomicBoolean();
      relay.judgeBy(
          (port, bytes) -> {
            if (bytes.contains("remove-snapshots") && !raced.getAndSet(true)) {
              table.table().manageSnapshots().rollbackTo(first).commit();
            }
            return Relay.Fate.PASS;
          });

      server.http().post(TABLE + "/expire", "{'older-than': '0s'}").ok();

      assertThat(raced).isTrue();
      assertThat(table.step()).isZero();
    }
  }
}
