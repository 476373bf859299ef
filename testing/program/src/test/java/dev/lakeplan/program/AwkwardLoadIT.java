package dev.lakeplan.program;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import dev.lakeplan.distribution.testing.Fixtures;
import dev.lakeplan.distribution.testing.IdleClient;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.testing.AwkwardTables;
import dev.lakeplan.testing.Http;
import dev.lakeplan.testing.Program;
import dev.lakeplan.testing.ServerProcess;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * One server with 256 MB, which exits if they run out, and clients and tables that are hard on it.
 */
@Timeout(value = 5, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
@Tag("slow")
class AwkwardLoadIT {

  @TempDir private static Path folder;
  private static Warehouse warehouse;
  private static ServerProcess server;
  private static Table small;
  private static Table large;

  private final List<IdleClient> clients = Collections.synchronizedList(new ArrayList<>());

  @BeforeAll
  static void start() throws IOException {
    warehouse = Warehouse.open(folder);
    small = Fixtures.table(warehouse, "small", 2, 3);
    large = Fixtures.table(warehouse, "large", 2, 10_000, 10_000, 10_000);
    server =
        Program.built()
            .withJvmOptions(List.of("-Xmx256m", "-XX:+ExitOnOutOfMemoryError"))
            .on(folder)
            .serve("--batch-size", "30000");
  }

  @AfterAll
  static void stop() {
    server.close();
    warehouse.close();
  }

  @AfterEach
  void leave() throws IOException {
    for (IdleClient client : clients) {
      client.close();
    }
  }

  /** Has some clients ask at once, and returns when each has seen the start of its plan. */
  private void startPlans(int count, Table table, String request) {
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      IntStream.range(0, count)
          .mapToObj(
              i ->
                  threads.submit(
                      () ->
                          clients.add(
                              new IdleClient(
                                  server.uri(), Fixtures.path(table) + "/plan", request))))
          .toList()
          .forEach(plan -> assertThat(plan).succeedsWithin(Duration.ofMinutes(2)));
    } finally {
      threads.shutdownNow();
    }
  }

  private static void othersAreServed() {
    Http http = server.http();
    assertThat(Fixtures.ids(http.post(Fixtures.path(small) + "/plan", "{}").ok()))
        .containsExactly(0, 1, 2);
    String value = UUID.randomUUID() + "x".repeat(40_000);
    assertThat(
            http.post(
                    Fixtures.path(small),
                    "{'requirements': [], 'updates': [{'action': 'set-properties', 'updates': {'k': '%s'}}]}",
                    value)
                .ok()
                .at("/metadata/properties/k")
                .asText())
        .isEqualTo(value);
  }

  private static List<Integer> idsRead(IdleClient client) throws IOException {
    return Fixtures.allIds(server.http(), large, Http.JSON.readTree(client.readBody())).stream()
        .sorted()
        .toList();
  }

  @Test
  void theLargestFilterOfAClientThatDoesNotReadKeepsNoOtherWaiting() throws IOException {
    String request =
        "{'filter': {'type': 'in', 'term': 'id', 'values': %s}}"
            .formatted(Fixtures.range(0, 100_000));
    startPlans(2, large, request);
    othersAreServed();
    assertThat(idsRead(clients.get(0))).isEqualTo(Fixtures.range(0, 30_000));
  }

  @Test
  void fortyClientsThatStopReadingKeepNoOtherWaiting() throws IOException {
    startPlans(40, large, "{}");
    othersAreServed();
    for (IdleClient client : List.of(clients.get(0), clients.get(39))) {
      assertThat(idsRead(client)).isEqualTo(Fixtures.range(0, 30_000));
    }
  }

  @Test
  void sixteenPlansOfFiftyThousandEqualityDeletesFit() throws IOException {
    Table table = AwkwardTables.upserted(warehouse.tables(), TableIdentifier.of("db", "upserted"));

    startPlans(16, table, "{}");
    IdleClient staying = clients.remove(0);
    leave();
    clients.add(staying);
    othersAreServed();
    assertThat(referencesOfEachTask(staying.readBody())).hasSize(5_000).containsOnly(5_000);
  }

  private static List<Integer> referencesOfEachTask(byte[] plan) throws IOException {
    List<Integer> counts = new ArrayList<>();
    try (JsonParser json = Http.JSON.createParser(plan)) {
      while (json.nextToken() != null) {
        if (json.currentToken() == JsonToken.START_ARRAY
            && "delete-file-references".equals(json.currentName())) {
          BitSet places = new BitSet();
          while (json.nextToken() != JsonToken.END_ARRAY) {
            places.set(json.getIntValue());
          }
          counts.add(places.cardinality());
        }
      }
    }
    return counts;
  }

  @Test
  void aManifestOfAFifthOfTheHeapIsPlannedBesideOtherTables() {
    Table table = AwkwardTables.hugeManifest(warehouse.tables(), TableIdentifier.of("db", "wide"));
    assertThat(table.currentSnapshot().dataManifests(table.io()))
        .singleElement()
        .matches(manifest -> manifest.length() > 47_000_000);

    IntFunction<JsonNode> lookUp =
        column ->
            server
                .http()
                .post(
                    Fixtures.path(table) + "/plan",
                    "{'stats-fields': ['c7'], 'filter': {'type': 'eq', 'term': 'c%d', 'value': %d}}",
                    column,
                    column * 54_321)
                .ok();
    CompletableFuture<JsonNode> first = CompletableFuture.supplyAsync(() -> lookUp.apply(1));
    othersAreServed();
    assertThat(first.join().at("/file-scan-tasks/0/data-file/value-counts/values/0").asInt())
        .isEqualTo(54_328);
    for (int column = 1; column <= 30; column++) {
      assertThat(Fixtures.ids(lookUp.apply(column))).containsExactly(54_321);
    }
  }

  @Test
  void aHundredThousandSnapshotsAreParsedOnceAndCanBePlannedAndCommittedTo() throws IOException {
    String file = AwkwardTables.withHistory(Fixtures.table(warehouse, "young", 2, 3), 100_000);
    String path = "/v1/namespaces/db/tables/old";
    Http http = server.http();
    http.post("/v1/namespaces/db/register", "{'name': 'old', 'metadata-location': '%s'}", file)
        .ok();
    JsonNode committed =
        http.post(
                path,
                "{'requirements': [], 'updates': [{'action': 'set-snapshot-ref', 'ref-name': 'first', 'type': 'tag', 'snapshot-id': 1}]}")
            .ok();
    assertThat(committed.at("/metadata/snapshots")).hasSize(100_000);

    // What follows would fail if it read the file again.
    Files.writeString(
        Path.of(Location.of(committed.get("metadata-location").asText()).path()), "{");
    for (String scan : List.of("{}", "{'snapshot-id': 7}", "{'snapshot-id': 77777}")) {
      othersAreServed();
      assertThat(Fixtures.ids(http.post(path + "/plan", scan).ok())).containsExactly(0, 1, 2);
    }
    http.post(path + "/plan", "{'snapshot-id': 100001}").assertError(400, "Unknown snapshot");
  }

  @Test
  void fortyClientsThatStopSendingKeepNoOtherWaiting() throws IOException {
    List<Socket> senders = new ArrayList<>();
    try {
      for (int i = 0; i < 40; i++) {
        senders.add(new Socket(server.uri().getHost(), server.uri().getPort()));
        senders
            .get(i)
            .getOutputStream()
            .write(
                "POST %s/plan HTTP/1.1\r\nHost: x\r\nContent-Length: 2\r\n\r\n{"
                    .formatted(Fixtures.path(small))
                    .getBytes(UTF_8));
      }

      othersAreServed();

      for (Socket sender : senders) {
        sender.getOutputStream().write('}');
        assertThat(sender.getInputStream().readNBytes(12))
            .asString(UTF_8)
            .isEqualTo("HTTP/1.1 200");
      }
    } finally {
      for (Socket sender : senders) {
        sender.close();
      }
    }
  }
}
