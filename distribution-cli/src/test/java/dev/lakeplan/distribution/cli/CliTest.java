package dev.lakeplan.distribution.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.lakeplan.distribution.config.Key;
import dev.lakeplan.distribution.demo.DemoTable;
import dev.lakeplan.distribution.testing.Fixtures;
import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.testing.Http;
import dev.lakeplan.testing.Output;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.parquet.Parquet;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CliTest {
  @TempDir static Path folder;
  private static Warehouse warehouse;

  @BeforeAll
  static void open() {
    warehouse = Warehouse.open(folder);
    DemoTable.ensureIn(warehouse);
  }

  @AfterAll
  static void close() {
    warehouse.close();
  }

  @Test
  void theDemoPlanHoldsEveryFileWithAMatchingRowAndNoOther() throws IOException {
    Table table = warehouse.current(DemoTable.NAME);
    List<String> matching = new ArrayList<>();
    for (String file : plan("demo.orders", "--json").json().findValuesAsText("file-path")) {
      try (CloseableIterable<Record> rows =
          Parquet.read(table.io().newInputFile(file))
              .project(table.schema())
              .createReaderFunc(type -> GenericParquetReaders.buildReader(table.schema(), type))
              .build()) {
        if (StreamSupport.stream(rows.spliterator(), false)
            .anyMatch(CliTest::matchesTheDemoFilter)) {
          matching.add(file);
        }
      }
    }

    JsonNode plan = plan("demo.orders", "--json", "--where", DemoTable.FILTER).json();

    assertThat(plan.findValuesAsText("file-path"))
        .hasSize(2)
        .containsExactlyInAnyOrderElementsOf(matching);
    assertThat(plan.path("snapshot-id").asLong()).isEqualTo(table.currentSnapshot().snapshotId());
    assertThat(plan.has("explain")).isFalse();
  }

  @Test
  void everyStageRemovesSomethingFromTheDemo() {
    JsonNode explain =
        plan("demo.orders", "--json", "--explain", "--where", DemoTable.FILTER)
            .json()
            .path("explain");

    assertThat(explain.at("/total/files").asInt()).isEqualTo(27);
    assertThat(explain.at("/planned/files").asInt()).isEqualTo(2);
    assertThat(explain.path("stages"))
        .isNotEmpty()
        .allSatisfy(
            stage -> assertThat(stage.at("/removed/files").asInt()).as("%s", stage).isPositive());
  }

  @Test
  void aSecondDemoChangesNothing() {
    long snapshot = warehouse.current(DemoTable.NAME).currentSnapshot().snapshotId();
    DemoTable.ensureIn(warehouse);
    assertThat(warehouse.current(DemoTable.NAME).currentSnapshot().snapshotId())
        .isEqualTo(snapshot);
  }

  @Test
  void theTextListsFilesThenStagesThenASummary() {
    Output run = plan("demo.orders", "--explain", "--where", DemoTable.FILTER);

    assertThat(run.exitCode()).isZero();
    assertThat(run.out())
        .containsSubsequence(
            "ROWS", "data/day=2024-01-02/web.parquet", "STAGE", "total", "planned");
    assertThat(run.out().lines()).last().asString().startsWith("2 files, 500 rows, ");
  }

  @Test
  void deleteReferencesHoldAcrossPages() {
    Table table = Fixtures.table(warehouse, "vectors", 3, 5, 5);
    RowDelta delta = table.newRowDelta();
    IntStream.of(0, 3, 4, 9).forEach(id -> delta.addDeletes(Fixtures.deletionVector(table, id)));
    delta.commit();

    JsonNode plan = plan("db.vectors", "--json", "--batch-size", "2").json();

    Map<Integer, Integer> offsets = new HashMap<>();
    for (JsonNode task : plan.path("file-scan-tasks")) {
      for (JsonNode reference : task.path("delete-file-references")) {
        int offset =
            plan.path("delete-files").path(reference.asInt()).path("content-offset").asInt();
        assertThat(offsets.put(Fixtures.id(task), offset)).isNull();
      }
    }
    assertThat(Fixtures.ids(plan)).containsExactlyInAnyOrderElementsOf(Fixtures.range(0, 10));
    assertThat(offsets).isEqualTo(Map.of(0, 4, 3, 304, 4, 404, 9, 904));
  }

  @Test
  void aDeleteFileThatSeveralPagesShareIsListedOnce() {
    Table table = Fixtures.table(warehouse, "equality", 2, 5);
    table
        .newRowDelta()
        .addDeletes(
            FileMetadata.deleteFileBuilder(table.spec())
                .ofEqualityDeletes(1)
                .withPath(table.location() + "/data/deletes.parquet")
                .withFileSizeInBytes(10)
                .withRecordCount(1)
                .build())
        .commit();

    JsonNode plan = plan("db.equality", "--json", "--batch-size", "2").json();

    assertThat(plan.path("delete-files")).hasSize(1);
    assertThat(plan.findValues("delete-file-references"))
        .hasSize(5)
        .containsOnly(Http.parse("[0]"));
  }

  @Test
  void aPlanThatFailsHalfWayIsNotValidJson() {
    Table table = Fixtures.table(warehouse, "broken", 2, 2, 2, 2);
    String manifest = table.currentSnapshot().dataManifests(table.io()).get(2).path();
    table.io().deleteFile(manifest);

    Output run = plan("db.broken", "--json", "--batch-size", "2");

    assertThat(run.exitCode()).isEqualTo(1);
    assertThat(run.err()).contains(manifest);
    assertThatThrownBy(() -> Http.JSON.readValue(run.out(), Map.class))
        .isInstanceOf(JsonProcessingException.class);
  }

  @Test
  void aSnapshotIsChosenByIdOrByRef() {
    Table table = Fixtures.table(warehouse, "history", 2, 1, 1);
    long first = table.history().get(0).snapshotId();
    table.manageSnapshots().createTag("first", first).createBranch("side", first).commit();
    table.updateSchema().renameColumn("id", "key").commit();

    assertThat(
            Fixtures.ids(
                plan("db.history", "--json", "--snapshot", "" + first, "--where", "id >= 0")
                    .json()))
        .containsExactly(0);
    assertThat(
            Fixtures.ids(
                plan("db.history", "--json", "--snapshot", "first", "--where", "id >= 0").json()))
        .containsExactly(0);
    assertThat(
            Fixtures.ids(
                plan("db.history", "--json", "--snapshot", "side", "--where", "key >= 0").json()))
        .containsExactly(0);
    plan("db.history", "--snapshot", "frist").assertFailure(2, "Did you mean first?");
    plan("db.history", "--snapshot", "12345").assertFailure(2, "12345");
  }

  @Test
  void aTableWithoutSnapshotsHasAnEmptyPlan() {
    Fixtures.table(warehouse, "with.dots", 2);

    assertThat(plan("db.with.dots", "--json").json())
        .isEqualTo(
            Http.parse("{\"snapshot-id\": null, \"file-scan-tasks\": [], \"delete-files\": []}"));
    assertThat(plan("db.with.dots").out()).startsWith("0 files, 0 rows");
  }

  @Test
  void mistakesInTheFilterAreBadUsage() {
    plan("demo.orders", "--where", "amount > and").assertFailure(2, "position 10");
    plan("demo.orders", "--where", "id between 1 and 2 and day in ('2024-01-02', 'soon')")
        .assertFailure(2, "position 46", "soon");
    assertThat(plan("demo.orders", "--where", "client = 1").err())
        .contains("Unknown column")
        .doesNotContain("Did you mean");
    plan("demo.orders", "--where", "id > 1 and amont > 5")
        .assertFailure(2, "position 12", "amount");
    plan("demo.orders", "--where", "region = '\uFFFD'").assertFailure(2, "locale");
    plan("demo.orders", "--where", "ID = 1").assertFailure(2, "ID");
    assertThat(plan("demo.orders", "--where", "ID = 1", "--ignore-case").out())
        .contains("1 file, ");
  }

  @Test
  void anUnknownTableGetsTheNearestName() {
    plan("demo.order").assertFailure(1, "Did you mean demo.orders?");
    plan("orders").assertFailure(1, "Did you mean demo.orders?");
    plan("demo.").assertFailure(1, "does not exist");
  }

  @Test
  void planningCreatesNoWarehouse(@TempDir Path empty) {
    Run.of("plan", "a.b", "--warehouse", empty.toString())
        .assertFailure(1, "is not a Lakeplan warehouse");
    Run.of("plan", "a.b", "--warehouse", empty + "/missing")
        .assertFailure(1, "is not a Lakeplan warehouse");
    assertThat(empty).isEmptyDirectory();
  }

  @Test
  void badUsageExitsWithTwo() {
    Run.of().assertFailure(2, "serve", "plan");
    Run.of("serv").assertFailure(2, "serve");
    Run.of("plan").assertFailure(2, "TABLE");
    Run.of("plan", "t", "--wher", "x").assertFailure(2, "--where");
    Run.of("serve", "--port", "x", "--batch-size", "y").assertFailure(2, "--port", "--batch-size");
  }

  @Test
  void everySettingWithoutADotHasItsFlagInTheHelp() {
    Output help = Run.of("serve", "--help");
    assertThat(help.exitCode()).isZero();
    assertThat(Key.values())
        .filteredOn(key -> !key.property().contains("."))
        .allSatisfy(key -> assertThat(help.out()).contains(key.flag()));
  }

  @Test
  void serveRefusesWhatCouldHarmOthers(@TempDir Path scratch) throws IOException {
    Path fronting =
        Files.writeString(
            scratch.resolve("rest.properties"),
            "catalog.type=rest\ncatalog.uri=http://127.0.0.1:1");
    Path lake = scratch.resolve("lake");

    Run.in(lake, "serve", "--demo", "--config", fronting.toString()).assertFailure(2, "--demo");
    Run.in(lake, "serve", "--host", "192.0.2.1").assertFailure(2, "--allow-unauthenticated");
    assertThat(lake).doesNotExist();
  }

  @Test
  void aCatalogThatFailsOnFirstUseIsOneLine(@TempDir Path scratch) throws IOException {
    Path settings =
        Files.writeString(
            scratch.resolve("p"),
            "catalog.uri=jdbc:sqlite:" + scratch.resolve("missing/catalog.db"));
    Path rows = Files.writeString(scratch.resolve("rows.csv"), "id\n1\n");

    Output load =
        Run.in(scratch, "ingest", "a.b", rows.toString(), "--config", settings.toString());

    load.assertFailure(1, "The catalog database is unavailable");
    assertThat(load.err()).hasLineCount(1);
  }

  @Test
  void aPortInUseIsOneLine() throws IOException {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
      Output run =
          Run.of("serve", "--warehouse", folder.toString(), "--port", "" + taken.getLocalPort());

      run.assertFailure(1, "127.0.0.1:" + taken.getLocalPort(), "in use");
      assertThat(run.err()).hasLineCount(1);
    }
  }

  @Test
  void aDatabaseErrorDoesNotShowThePassword(@TempDir Path other) throws IOException {
    Path config =
        Files.writeString(other.resolve("c"), "catalog.uri=jdbc:nodriver:db?password=hunter2");

    Output run = plan("demo.orders", "--config", config.toString());

    run.assertFailure(1, "<catalog.uri>", "driver");
    assertThat(run.err()).doesNotContain("hunter2");
  }

  private static boolean matchesTheDemoFilter(Record row) {
    return row.getField("day").equals(LocalDate.of(2024, 1, 2))
        && ((BigDecimal) row.getField("amount")).doubleValue() > 100;
  }

  private static Output plan(String... arguments) {
    return Run.of(
        Stream.concat(Stream.of("plan", "--warehouse", folder.toString()), Stream.of(arguments))
            .toArray(String[]::new));
  }
}
