package dev.lakeplan.lookahead;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakeplan.lookahead.spi.FollowException;
import dev.lakeplan.lookahead.spi.FollowException.Reason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class NamedConsumerTest extends StreamTestBase {
  private Path positionFile() throws IOException {
    try (Stream<Path> files = Files.walk(folder.resolve("consumers"))) {
      List<Path> found = files.filter(Files::isRegularFile).toList();
      assertThat(found).hasSize(1);
      return found.get(0);
    }
  }

  @Test
  void aStoredPositionWinsAndARestartReadsOnlyWhatIsNew() {
    append(1);
    StreamOptions full = LATEST.withStart(Start.At.LATEST_FULL).withConsumer(consumer());
    assertThat(read(full)).containsExactly("[1]");
    long second = append(2);
    writers.tables().renameTable(NAME, TableIdentifier.of("db", "renamed"));
    storage.calls.clear();
    try (SnapshotStream<FileScanTask> stream =
        SnapshotStream.open(
            logs.of(readers.tables().loadTable(TableIdentifier.of("db", "renamed"))), full)) {
      assertThat(drain(stream)).containsExactly("[2]");
    }
    assertThat(storage.calls)
        .filteredOn(call -> call.contains("/snap-"))
        .singleElement()
        .asString()
        .contains("" + second);
  }

  @Test
  void eachBranchHasItsOwnPosition() {
    append(1);
    read(LATEST.withConsumer(consumer()));
    table.newAppend().appendFile(file(2)).toBranch("a/b").commit();
    try (SnapshotStream<FileScanTask> stream =
        SnapshotStream.open(logs.of(table, "a/b", ALL), EARLIEST.withConsumer(consumer()))) {
      assertThat(drain(stream)).containsExactly("[1]", "[2]");
    }
    append(3);
    assertThat(read(LATEST.withConsumer(consumer()))).containsExactly("[3]");
  }

  @Test
  void whatIsCommittedBetweenTwoRunsFromLatestIsNotMissed() {
    append(1);
    open(LATEST.withConsumer(consumer())).close();
    append(2);
    assertThat(read(LATEST.withConsumer(consumer()))).containsExactly("[2]");
  }

  @ParameterizedTest
  @EnumSource(names = {"EARLIEST", "LATEST_FULL"})
  void aPlanThatWasNotTakenComesAgain(Start.At start) {
    append(1);
    StreamOptions options = LATEST.withStart(start).withConsumer(consumer());
    try (SnapshotStream<FileScanTask> stream = open(options)) {
      assertThatThrownBy(() -> stream.next(Duration.ZERO, event -> Integer.parseInt(text(event))))
          .isInstanceOf(NumberFormatException.class);
    }
    assertThat(read(LATEST.withConsumer(consumer()))).containsExactly("[1]");
  }

  @Test
  void progressThatOnlySkippedIsStoredInVersionOne() throws IOException {
    append(1);
    read(LATEST.withConsumer(consumer()));
    IntStream.range(1, 7).forEach(id -> compact(id, id + 1));
    assertThat(read(LATEST.withConsumer(consumer()))).isEmpty();
    assertThat(positionFile())
        .isEqualTo(folder.resolve("consumers/etl/" + table.uuid() + "/2.json"))
        .hasContent(
            "{\"version\":1,\"table\":\"db.t\",\"cursor\":\"%s:%d\"}"
                .formatted(table.uuid(), table.currentSnapshot().snapshotId()));
  }

  @ParameterizedTest
  @CsvSource({
    "'',damaged",
    "{\"vers,damaged",
    "{\"version\":1},damaged",
    "{\"version\":2},Upgrade"
  })
  void aPositionThatCannotBeReadIsNeverTakenForNone(String content, String message)
      throws IOException {
    read(LATEST.withConsumer(consumer()));
    Files.writeString(positionFile(), content);
    assertFails(() -> open(LATEST.withConsumer(consumer())), Reason.CORRUPT, message, "1.json");
  }

  @Test
  void ofTwoReadersWithOneNameTheEarlierStopsAndCannotMoveThePosition() {
    try (SnapshotStream<FileScanTask> earlier = open(LATEST.withConsumer(consumer()))) {
      read(LATEST.withConsumer(consumer()));
      read(LATEST.withConsumer(consumer()));
      assertFails(() -> drain(earlier), Reason.TAKEN_OVER, "etl");
      append(1);
      assertFails(() -> drain(earlier), Reason.TAKEN_OVER, "etl");
    }
    assertThat(read(LATEST.withConsumer(consumer()))).containsExactly("[1]");
  }

  @Test
  void besideAWriterAndThroughFaultsEveryAppendArrivesInOrder() {
    int count = 60;
    Random faults = new Random(6);
    CompletableFuture<Void> writer =
        CompletableFuture.runAsync(
            () ->
                IntStream.range(0, count)
                    .forEach(
                        id -> {
                          append(id);
                          if (id % 3 == 0) {
                            compact(id, 1_000 + id);
                          }
                        }));
    storage.failing = call -> faults.nextInt(8) == 0;
    List<String> taken = new ArrayList<>();
    int restarts = 0;
    while (new HashSet<>(taken).size() < count) {
      try (SnapshotStream<FileScanTask> stream = open(EARLIEST.withConsumer(consumer()))) {
        for (int i = 0; i < 10; i++) {
          stream.next(Duration.ofMillis(50), event -> taken.add(text(event)));
        }
      } catch (FollowException e) {
        assertThat(e.reason()).as(e.getMessage()).isEqualTo(Reason.UNREACHABLE);
        restarts++;
      }
    }
    writer.join();
    assertThat(restarts).isPositive();
    assertThat(
            IntStream.range(0, taken.size())
                .filter(i -> i == 0 || !taken.get(i).equals(taken.get(i - 1)))
                .mapToObj(taken::get))
        .containsExactlyElementsOf(
            IntStream.range(0, count).mapToObj(id -> "[" + id + "]").toList());
  }
}
