package dev.lakeplan.program;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.testing.Http;
import dev.lakeplan.testing.Output;
import dev.lakeplan.testing.Program;
import dev.lakeplan.testing.UpsertedTable;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class FlinkIT {
  private static FlinkProcess cluster;

  @TempDir private Path folder;

  @BeforeAll
  static void startCluster(@TempDir Path home) throws IOException {
    cluster = FlinkProcess.start(home);
  }

  @AfterAll
  static void stopCluster() {
    cluster.close();
  }

  /** A command on the table db.t, with Flink as its runner. */
  private ProcessBuilder onFlink(String verb, String... arguments) {
    ProcessBuilder command =
        Program.built()
            .withJvmOptions(FlinkProcess.withPlugins(folder, "flink"))
            .command(
                verb,
                "db.t",
                "--warehouse",
                folder.resolve("warehouse").toString(),
                "--runner",
                "flink",
                "--parallelism",
                "2");
    command.command().addAll(List.of(arguments));
    return command.redirectErrorStream(true);
  }

  private static String output(ProcessBuilder command) {
    return Output.of(command).text();
  }

  private String thousandIdsFrom(int first) throws IOException {
    String ids =
        IntStream.range(first, first + 1000)
            .mapToObj(id -> id + ",x\n")
            .collect(Collectors.joining());
    return Files.writeString(folder.resolve(first + ".csv"), "id,note\n" + ids).toString();
  }

  private List<Map<String, String>> commits() {
    try (Warehouse warehouse = Warehouse.open(folder.resolve("warehouse"))) {
      List<Map<String, String>> summaries = new ArrayList<>();
      for (Snapshot snapshot : warehouse.current(TableIdentifier.of("db", "t")).snapshots()) {
        summaries.add(snapshot.summary());
      }
      return summaries;
    }
  }

  @Test
  void anEmbeddedClusterLoadsEveryRowOnceThoughATaskFails() throws Exception {
    Path faults = folder.resolve("faults");
    ProcessBuilder ingest =
        onFlink(
            "ingest",
            thousandIdsFrom(0),
            thousandIdsFrom(1000),
            "--shard-by",
            "range:id",
            "--buckets",
            "4");
    assertThat(output(FaultyHost.inject(ingest, faults, FaultyHost.IN_TASK)))
        .contains("Loaded 2,000 rows", "as 4 shards")
        .doesNotContain("WARN", "ERROR");
    assertThat(faults.resolve(FaultyHost.IN_TASK)).doesNotExist();
    assertThat(commits())
        .extracting(summary -> summary.get("total-records"))
        .containsExactly("2000");
  }

  @Test
  void upkeepSendsOnlyALargeJobToTheCluster() throws Exception {
    Program program =
        Program.built()
            .withJvmOptions(FlinkProcess.withPlugins(folder, "flink"))
            .on(folder.resolve("warehouse"));
    try (Warehouse warehouse = Warehouse.open(folder.resolve("warehouse"))) {
      UpsertedTable table = UpsertedTable.create(warehouse.tables(), "db.t").upsert(0, 4);
      Function<String, Output> upkeep =
          from ->
              program.run(
                  "upkeep",
                  "db.*",
                  "--upkeep-flink-address",
                  cluster.address(),
                  "--upkeep-flink-from",
                  from);
      Http flink = new Http(URI.create("http://" + cluster.address()));
      int before = flink.get("/jobs").ok().get("jobs").size();

      assertThat(upkeep.apply("1MiB").text()).contains("Compacted 4 files");
      table.upsert(4, 8);
      assertThat(upkeep.apply("1KiB").text()).contains("Compacted 6 files");

      assertThat(flink.get("/jobs").ok().get("jobs")).hasSize(before + 1);
      assertThat(table.step()).isEqualTo(7);
    }
  }

  private void loadTwice() throws Exception {
    for (int first : List.of(0, 1000)) {
      output(
          Program.built()
              .command(
                  "ingest",
                  "db.t",
                  thousandIdsFrom(first),
                  "--warehouse",
                  folder.resolve("warehouse").toString()));
    }
  }

  private void assertCompactedOnce() throws IOException {
    assertThat(commits()).hasSize(3);
    try (Warehouse warehouse = Warehouse.open(folder.resolve("warehouse"));
        CloseableIterable<org.apache.iceberg.data.Record> rows =
            IcebergGenerics.read(warehouse.current(TableIdentifier.of("db", "t"))).build()) {
      assertThat(rows).extracting(row -> row.getField("id")).hasSize(2000).doesNotHaveDuplicates();
    }
    assertThat(folder.resolve("warehouse/db/t/data").toFile().list()).hasSize(3);
  }

  @Test
  void aCompactionCommitsOnceThoughATaskAndThenTheCommitterFail() throws Exception {
    loadTwice();
    Path faults = folder.resolve("faults");
    assertThat(
            output(
                FaultyHost.inject(
                    onFlink("compact"), faults, FaultyHost.IN_TASK, FaultyHost.AFTER_COMMIT)))
        .contains("Compacted 2 files", "into 1 file");
    assertThat(faults.toFile().list()).doesNotContain(FaultyHost.IN_TASK, FaultyHost.AFTER_COMMIT);
    assertCompactedOnce();
  }

  @Test
  void aClusterInAnotherProcessCompactsOverRest() throws Exception {
    loadTwice();
    assertThat(output(onFlink("compact", "--flink-address", cluster.address())))
        .contains("Compacted 2 files");
    assertCompactedOnce();
  }

  @Test
  void aClusterBuildsAValueIndexThoughATaskFails() throws Exception {
    loadTwice();
    Path faults = folder.resolve("faults");

    assertThat(
            output(
                FaultyHost.inject(onFlink("index", "--columns", "id"), faults, FaultyHost.IN_TASK)))
        .contains("Indexed 2 files", "covers 2 of 2 files, with 2,000 keys");
    assertThat(faults.resolve(FaultyHost.IN_TASK)).doesNotExist();
    assertThat(output(onFlink("index", "--columns", "note", "--flink-address", cluster.address())))
        .contains("note  covers 2 of 2 files, with 2 keys");
  }

  @Test
  void aTableAtALocationIsLoadedAndCompactedWithoutAWarehouse() throws Exception {
    String location = folder.resolve("t").toString();
    new HadoopTables()
        .create(
            new Schema(
                Types.NestedField.optional(1, "id", Types.LongType.get()),
                Types.NestedField.optional(2, "note", Types.StringType.get())),
            location);
    for (ProcessBuilder command :
        List.of(
            onFlink("ingest", thousandIdsFrom(0)),
            onFlink("ingest", thousandIdsFrom(1000)),
            onFlink("compact"))) {
      Collections.replaceAll(command.command(), "db.t", location);
      command.command().addAll(List.of("--cache-dir", folder.resolve("index").toString()));
      output(command);
    }

    assertThat(new HadoopTables().load(location).currentSnapshot().summary())
        .containsEntry("total-records", "2000")
        .containsEntry("total-data-files", "1");
    assertThat(folder.resolve("warehouse")).doesNotExist();
  }

  @Test
  void aClusterInAnotherProcessLoadsOverRest() throws Exception {
    assertThat(
            output(
                onFlink(
                    "ingest",
                    thousandIdsFrom(0),
                    thousandIdsFrom(1000),
                    "--shard-by",
                    "hash:id",
                    "--buckets",
                    "4",
                    "--flink-address",
                    cluster.address())))
        .contains("Loaded 2,000 rows", "as 4 shards");
    assertThat(commits())
        .extracting(summary -> summary.get("total-records"))
        .containsExactly("2000");
    assertThat(folder.resolve("warehouse/db/t/_lakeplan")).isEmptyDirectory();
  }
}
