package dev.lakeplan.distribution.rest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import com.fasterxml.jackson.databind.JsonNode;
import dev.lakeplan.distribution.config.Key;
import dev.lakeplan.distribution.testing.Fixtures;
import dev.lakeplan.distribution.testing.TestServer;
import dev.lakeplan.distribution.upkeep.internal.ScanLog;
import dev.lakeplan.distribution.warm.IndexKeeper;
import dev.lakeplan.testing.Http;
import dev.lakeplan.testing.ShuffledTable;
import dev.lakeplan.upkeep.internal.UpkeepService;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.rest.RESTCatalog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;

class QueryRoutesTest {

  private static final String TABLE = "/v1/namespaces/db/tables/t";
  private static final TableIdentifier NAME = TableIdentifier.of("db", "t");
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  @TempDir private Path folder;

  private static JsonNode lookUp(Http http, int id) {
    return http.post(TABLE + "/plan", "{'filter': {'type': 'eq', 'term': 'id', 'value': %d}}", id)
        .ok();
  }

  private static JsonNode shapes(Http http) {
    return http.get(TABLE + "/queries").ok().get("shapes");
  }

  private static void scan(Table table, Expression filter) throws IOException {
    try (CloseableIterable<FileScanTask> tasks = table.newScan().filter(filter).planFiles()) {
      assertThat(tasks).isNotEmpty();
    }
  }

  @Test
  void replicasAddUpAndARestartLosesNothing() {
    try (TestServer first = new TestServer(folder, Map.of(Key.BATCH_SIZE, "1"));
        TestServer second = new TestServer(folder, Map.of())) {
      Table table = Fixtures.table(first.warehouse(), "t", 2, 3, 3);
      lookUp(first.http(), 1);
      lookUp(second.http(), 2);
      JsonNode plan = first.http().post(TABLE + "/plan", "{}").ok();
      assertThat(Fixtures.allIds(first.http(), table, plan)).hasSize(6);
      first.http().get(TABLE + "/plan/" + plan.get("plan-id").asText()).ok();
      first.http().get(TABLE + "/explain?filter=id%3D1").ok();
      await()
          .atMost(PATIENCE)
          .until(() -> shapes(second.http()).findValuesAsText("scans").equals(List.of("1", "2")));
      lookUp(second.http(), 3);
    }
    try (TestServer restarted = new TestServer(folder, Map.of(Key.QUERY_LOG, "false"))) {
      lookUp(restarted.http(), 4);
      JsonNode shape = shapes(restarted.http()).get(1);
      assertThat(
              Stream.of(
                  "filter",
                  "scans",
                  "files-considered",
                  "files-planned",
                  "bytes-considered",
                  "bytes-planned"))
          .map(field -> shape.get(field).asText())
          .containsExactly("id = ?", "3", "18", "3", "18000", "3000");
    }
  }

  @Test
  void anEnginesOwnPlanCountsByItsReportAndARemoteOneCountsOnce() throws IOException {
    Map<String, String> tokens =
        Map.of(
            "LAKEPLAN_AUTH_TOKENS_BI_SECRET", "reader",
            "LAKEPLAN_AUTH_TOKENS_OTHER_SECRET", "other",
            "LAKEPLAN_AUTH_TOKENS_OTHER_NAMESPACES", "other");
    try (TestServer server = new TestServer(folder, Map.of(), tokens);
        RESTCatalog own = server.catalog("own", Map.of("token", "reader"));
        RESTCatalog remote =
            server.catalog(
                "remote",
                Map.of(
                    "token",
                    "reader",
                    "scan-planning-mode",
                    "server",
                    "header.X-Lakeplan-Access",
                    "read-only"))) {
      Fixtures.table(server.warehouse(), "t", 2, 3, 3);
      Http http = server.http().bearer("reader");
      scan(remote.loadTable(NAME), Expressions.greaterThan("id", 3));
      scan(own.loadTable(TableIdentifier.of("db", "t", "files")), Expressions.alwaysTrue());
      scan(own.loadTable(NAME), Expressions.not(Expressions.lessThanOrEqual("id", 3)));
      assertThat(http.post(TABLE + "/metrics", "{'report-type': 'scan-report'}").status())
          .isEqualTo(204);

      await()
          .atMost(PATIENCE)
          .until(() -> shapes(http).findValuesAsText("reported-scans").contains("1"));
      assertThat(shapes(http))
          .singleElement()
          .satisfies(
              shape -> {
                assertThat(shape.get("scans").asInt()).isEqualTo(2);
                assertThat(shape.get("bytes-planned").asInt()).isEqualTo(4_000);
                assertThat(shape.get("callers").toString())
                    .containsIgnoringCase("bi (Java client)");
              });
      server.http().bearer("other").get(TABLE + "/queries").assertError(403);
      server.http().bearer("other").get(TABLE + "/health").assertError(403);
    }
  }

  @Test
  void inFrontOfAnUpstreamBothKindsCountToo() throws IOException {
    try (TestServer upstream = new TestServer(folder, Map.of(Key.QUERY_LOG, "false"));
        TestServer server =
            new TestServer(
                folder,
                Map.of(),
                Map.of(
                    "LAKEPLAN_CATALOG_TYPE",
                    "rest",
                    "LAKEPLAN_CATALOG_URI",
                    upstream.http().server().toString()));
        RESTCatalog client = server.catalog("client", Map.of())) {
      Fixtures.table(upstream.warehouse(), "t", 2, 3);
      lookUp(server.http(), 1);
      scan(client.loadTable(NAME), Expressions.equal("id", 2));
      await()
          .atMost(PATIENCE)
          .until(() -> shapes(upstream.http()).findValuesAsText("scans").equals(List.of("2")));
      assertThat(server.http().get(TABLE + "/health").ok().get("files").asInt()).isEqualTo(3);
    }
  }

  @Test
  void aSlowPlanIsLoggedWithoutItsLiterals() {
    Logger logger = (Logger) LoggerFactory.getLogger(ScanLog.class);
    ListAppender<ILoggingEvent> lines = new ListAppender<>();
    lines.start();
    logger.addAppender(lines);
    try (TestServer server = new TestServer(folder, Map.of(Key.SLOW_PLAN, "1h"))) {
      Fixtures.table(server.warehouse(), "t", 2, 3);
      lookUp(server.http(), 1);
      server
          .http()
          .post(
              TABLE + "/metrics",
              """
              {'report-type': 'scan-report', 'table-name': 'db.t', 'snapshot-id': 1, 'schema-id': 0,
               'filter': {'type': 'eq', 'term': 'id', 'value': 424242}, 'projected-field-ids': [],
               'projected-field-names': [], 'metadata': {'engine-name': 'trino'}, 'metrics': {
               'result-data-files': {'unit': 'count', 'value': 999},
               'total-planning-duration': {'count': 1, 'time-unit': 'hours', 'total-duration': 2}}}\
              """);
      assertThat(lines.list)
          .map(ILoggingEvent::getFormattedMessage)
          .containsExactly(
              "A slow plan of db.t took 7200000 ms in its engine. It has 3 of 3 files, for trino, where id = ?");
    } finally {
      logger.detachAppender(lines);
    }
  }

  @Test
  void theOnePropertyLetsTheServiceCureLookUps() {
    try (TestServer server =
        new TestServer(
            folder,
            Map.of(
                Key.UPKEEP_INTERVAL,
                "20ms",
                Key.KEEP_INDEXED_INTERVAL,
                "5ms",
                Key.UPKEEP_POLICY,
                "delay=100ms"))) {
      Http http = server.http();
      ShuffledTable.create(server.warehouse().tables(), "db.t", "lakeplan.upkeep.tune=true");
      IntStream.range(0, 200).forEach(i -> lookUp(http, 1_000 + i * 97));
      assertThat(http.get(TABLE + "/health").ok().at("/advice/0/command").asText())
          .isEqualTo("lakeplan index db.t --columns id");
      server.part(IndexKeeper.class).start();
      server.part(UpkeepService.class).start();
      await()
          .atMost(PATIENCE)
          .until(() -> http.get(TABLE + "/upkeep").text().contains("Made a value index of id"));
      assertThat(lookUp(http, 25_000).get("file-scan-tasks")).hasSize(1);
    }
  }
}
