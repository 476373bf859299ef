package dev.lakeplan.program;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import dev.lakeplan.distribution.testing.Fixtures;
import dev.lakeplan.distribution.testing.IdleClient;
import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.testing.Http;
import dev.lakeplan.testing.Program;
import dev.lakeplan.testing.ServerProcess;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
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
    Table table =
        warehouse
            .tables()
            .createTable(
                TableIdentifier.of("db", "upserted"),
                Fixtures.SCHEMA,
                PartitionSpec.builderFor(Fixtures.SCHEMA).bucket("id", 10).build());
    AppendFiles data = table.newFastAppend();
    for (int i = 0; i < 5_000; i++) {
      data.appendFile(
          DataFiles.builder(table.spec())
              .withPath(table.location() + "/" + i + ".parquet")
              .withPartitionPath("id_bucket=" + i % 10)
              .withFileSizeInBytes(1)
              .withRecordCount(1)
              .build());
    }
    data.commit();
    RowDelta deletes = table.newRowDelta();
    for (int i = 0; i < 50_000; i++) {
      deletes.addDeletes(
          FileMetadata.deleteFileBuilder(table.spec())
              .ofEqualityDeletes(1)
              .withPath(table.location() + "/deletes-" + i + ".parquet")
              .withPartitionPath("id_bucket=" + i % 10)
              .withFileSizeInBytes(1)
              .withRecordCount(1)
              .build());
    }
    deletes.commit();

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
    Schema schema =
        new Schema(
            IntStream.rangeClosed(1, 30)
                .mapToObj(id -> Types.NestedField.optional(id, "c" + id, Types.LongType.get()))
                .toList());
    Table table =
        warehouse
            .tables()
            .buildTable(TableIdentifier.of("db", "wide"), schema)
            .withProperty(TableProperties.MANIFEST_TARGET_SIZE_BYTES, "1000000000")
            .withProperty(TableProperties.MANIFEST_COMPRESSION, "uncompressed")
            .create();
    AppendFiles append = table.newFastAppend().writeManifestsWith(ForkJoinPool.commonPool(), 1);
    for (int file = 0; file < 60_000; file++) {
      Map<Integer, ByteBuffer> bounds = new HashMap<>();
      Map<Integer, Long> counts = new HashMap<>();
      for (int id = 1; id <= 30; id++) {
        bounds.put(id, Conversions.toByteBuffer(Types.LongType.get(), (long) file * id));
        counts.put(id, (long) file + id);
      }
      append.appendFile(
          DataFiles.builder(table.spec())
              .withPath(table.location() + "/" + file + ".parquet")
              .withFileSizeInBytes(1)
              .withMetrics(new Metrics(100_000L, counts, counts, null, null, bounds, bounds))
              .build());
    }
    append.commit();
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
}
