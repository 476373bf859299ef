package dev.lakeplan.distribution.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakeplan.distribution.config.Key;
import dev.lakeplan.distribution.testing.Fixtures;
import dev.lakeplan.distribution.testing.TestServer;
import dev.lakeplan.testing.Http;
import dev.lakeplan.testing.Output;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TailTest {
  private static final String TAIL = "/v1/namespaces/db/tables/t/tail";

  @TempDir private Path folder;
  private TestServer server;
  private Table table;

  @BeforeEach
  void start() {
    server =
        new TestServer(folder, Map.of(Key.MAX_ACTIVE_REQUESTS, "1", Key.MAX_QUEUED_REQUESTS, "1"));
    table = Fixtures.table(server.warehouse(), "t", 3, 2, 1);
  }

  @AfterEach
  void stop() {
    server.close();
  }

  private Output tail(String... options) {
    return Run.in(
        folder,
        Stream.concat(Stream.of("tail", "db.t", "--no-follow"), Stream.of(options))
            .toArray(String[]::new));
  }

  @Test
  void theCommandPrintsALineForEachAppendAndTheRouteTheSame() {
    table.newRowDelta().addDeletes(Fixtures.deletionVector(table, 0)).commit();
    Output run = tail("--from", "earliest", "--json", "--where", "id > 0");
    List<JsonNode> lines = run.text().lines().map(Http::parse).toList();
    assertThat(lines)
        .extracting(line -> line.findValuesAsText("file-path"))
        .containsExactly(
            List.of(table.location() + "/data/1.parquet"),
            List.of(table.location() + "/data/2.parquet"));
    assertThat(lines.get(1).get("snapshot-id").asLong())
        .isEqualTo(table.currentSnapshot().parentId());
    assertThat(run.err()).contains("Skipped snapshot " + table.currentSnapshot().snapshotId());

    JsonNode answer = server.http().get(TAIL + "?from=earliest&where=id%3E0").ok();
    assertThat(answer.get("snapshots")).containsExactlyElementsOf(lines);
    assertThat(answer.at("/skipped/0/operation").asText()).isEqualTo("delete");
    assertThat(tail("--from", "latest-full", "--json").json().findValuesAsText("content-offset"))
        .containsExactly("4");
  }

  @Test
  void emitPrintsChangesAmongTheAppendsAndTheRouteTheSame() {
    String data = table.location() + "/data/";
    DeleteFile first = Fixtures.deletionVector(table, 0);
    DeleteFile second =
        FileMetadata.deleteFileBuilder(table.spec())
            .copy(first)
            .withPath(data + "second.puffin")
            .withReferencedDataFile(data + "0.parquet")
            .withContentOffset(4)
            .withContentSizeInBytes(9)
            .build();
    table.newRowDelta().addDeletes(first).commit();
    table
        .newRowDelta()
        .validateFromSnapshot(table.currentSnapshot().snapshotId())
        .removeDeletes(first)
        .addDeletes(second)
        .commit();
    table.newDelete().deleteFile(data + "0.parquet").commit();
    Fixtures.append(table, 3, 4);

    Output run = tail("--from", "earliest", "--json", "--on-change", "emit");

    List<JsonNode> lines = run.text().lines().map(Http::parse).toList();
    assertThat(run.err()).isEmpty();
    assertThat(lines)
        .map(line -> line.get("scope").asText())
        .containsExactly("append", "append", "change", "change", "change", "append");
    JsonNode vector = lines.get(3).at("/added-delete-files/0");
    assertThat(vector.get("file-path").asText()).isEqualTo(second.location());
    assertThat(vector.get("applies-to")).map(JsonNode::asText).containsExactly(data + "0.parquet");
    assertThat(vector.at("/replaces/file-path").asText()).isEqualTo(first.location());
    assertThat(lines.get(3).get("changed-files").findValuesAsText("file-path"))
        .containsExactly(data + "0.parquet", first.location());
    assertThat(lines.get(4).get("removed-files").findValuesAsText("file-path"))
        .containsExactly(data + "0.parquet", second.location());
    JsonNode answer = server.http().get(TAIL + "?from=earliest&on-change=emit").ok();
    assertThat(answer.get("snapshots")).containsExactlyElementsOf(lines);
    assertThat(answer.get("skipped")).isEmpty();
    assertThat(tail("--from", "earliest", "--on-change", "emit").text())
        .contains(
            "changed rows (delete):",
            "  added the deletion vector at byte 4 of " + second.location(),
            "    in place of the deletion vector at byte 4 of " + first.location(),
            "    for " + data + "0.parquet",
            "  removed " + data + "0.parquet (10 rows");
    server.http().get(TAIL + "?on-change=all").assertError(400, "emit, stop or skip");
  }

  @Test
  void aLostPositionSaysWhichFlagsResume() {
    assertThat(tail("--from", "earliest", "--consumer", "etl").text())
        .contains("appended:", "2.parquet (10 rows");
    assertThat(tail("--from", "earliest", "--consumer", "etl").text()).isEmpty();
    table.manageSnapshots().rollbackTo(table.currentSnapshot().parentId()).commit();
    tail("--consumer", "etl").assertFailure(1, "rolled back", "--reset");
    assertThat(tail("--consumer", "etl", "--reset", "--from", "latest-full").text())
        .contains("holds:");
    tail("--from", "yesterday").assertFailure(2, "--from", "latest-full");
    tail("--consumer", "../x").assertFailure(2, "--consumer");
  }

  @Test
  void aConsumerKeepsItsPositionOnABranchWithALongName() {
    String branch = "東".repeat(60);
    table.manageSnapshots().createBranch(branch).commit();
    String[] options = {"--from", "earliest", "--consumer", "etl", "--branch", branch};

    assertThat(tail(options).text()).contains("appended:");
    assertThat(tail(options).text()).isEmpty();
  }

  @Test
  void aTableInTheHadoopLayoutGoesByItsLocation() {
    String location = folder.resolve("alone").toString();
    Fixtures.append(
        new org.apache.iceberg.hadoop.HadoopTables().create(Fixtures.SCHEMA, location), 0, 2);
    String index = folder.resolve("index").toString();
    String[] tail = {
      "tail",
      location,
      "--from",
      "earliest",
      "--no-follow",
      "--consumer",
      "etl",
      "--cache-dir",
      index
    };
    assertThat(Run.of(tail).text()).contains("1.parquet");
    assertThat(Run.of(tail).text()).isEmpty();
    assertThat(Run.of("plan", location, "--cache-dir", index).text()).contains("2 files");
    Run.of("tail", table.location(), "--cache-dir", index).assertFailure(1, "Give its name");
  }

  @Test
  void aLongPollWaitsForTheNextCommitAndKeepsNoOtherRequestWaiting() {
    Http http = server.http();
    String cursor = http.get(TAIL + "?wait-ms=0").ok().get("cursor").asText();
    ExecutorService clients = Executors.newCachedThreadPool();
    List<CompletableFuture<Http.Answer>> polls =
        Stream.generate(
                () ->
                    CompletableFuture.supplyAsync(
                        () -> http.get(TAIL + "?cursor=" + cursor), clients))
            .limit(4)
            .toList();
    assertThatThrownBy(() -> polls.get(0).get(300, TimeUnit.MILLISECONDS))
        .isInstanceOf(TimeoutException.class);
    http.post(Fixtures.path(table) + "/plan", "{}").ok();
    Fixtures.append(table, 3, 4);
    assertThat(polls)
        .allSatisfy(
            poll ->
                assertThat(poll.join().ok().findValuesAsText("file-path"))
                    .containsExactly(table.location() + "/data/3.parquet"));
    clients.shutdown();

    Fixtures.append(table, 4, 5);
    table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
    assertThat(http.get(TAIL + "?cursor=" + cursor).assertError(410, "To resume"))
        .isEqualTo("Expired");
    http.get(TAIL + "?cursor=x").assertError(400, "no cursor");
    http.get(TAIL + "?curser=x").assertError(400, "curser");
    http.delete(Fixtures.path(table)).ok();
    http.get(TAIL + "?cursor=" + cursor).assertError(409, "dropped");
  }
}
