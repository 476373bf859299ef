package dev.lakeplan.paimon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakeplan.lookahead.SnapshotStream;
import dev.lakeplan.lookahead.Start;
import dev.lakeplan.lookahead.StreamEvent;
import dev.lakeplan.lookahead.spi.FileSummary;
import dev.lakeplan.lookahead.spi.FollowException.Reason;
import dev.lakeplan.planner.Filter;
import dev.lakeplan.planner.InvalidScanException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PaimonLogTest extends TailTestBase {
  @ParameterizedTest
  @ValueSource(strings = {"2", "99", "junk"})
  void startsWhereItIsToldWhateverTheHintsSay(String hint) throws Exception {
    FileStoreTable table = appended(4).table();
    Files.writeString(folder().resolve("snapshot/LATEST"), hint);
    Files.writeString(folder().resolve("snapshot/EARLIEST"), hint);
    Instant third = Instant.ofEpochMilli(table.snapshot(3).timeMillis());

    assertThat(read(EARLIEST)).containsExactly(1L, 2L, 3L, 4L);
    assertThat(read(LATEST)).isEmpty();
    assertThat(read(LATEST.withStart(Start.At.LATEST_FULL))).containsExactly(4L);
    assertThat(read(LATEST.withStart(new Start.Snapshot(3)))).containsExactly(3L, 4L);
    assertThat(read(LATEST.withStart(new Start.Time(third)))).containsExactly(3L, 4L);
    assertThatThrownBy(() -> read(LATEST.withStart(new Start.Snapshot(9))))
        .isInstanceOf(InvalidScanException.class)
        .hasMessageContaining("no snapshot 9");
  }

  @Test
  void aWindowCostsOneProbeAndThreeReadsForEachAppend() throws Exception {
    appended(8);
    try (SnapshotStream<FileSummary> stream = open(EARLIEST.withFollow(false))) {
      calls.clear();
      assertThat(drain(stream)).hasSize(8);
    }
    // The probe of the next window may have begun.
    assertThat(calls).filteredOn(call -> call.startsWith("read")).hasSizeBetween(3 * 8, 3 * 8 + 1);
    assertThat(calls)
        .filteredOn(call -> !call.startsWith("read"))
        .hasSizeBetween(1, 2)
        .allMatch(call -> call.startsWith("existsBatch"));
  }

  @Test
  void catchesUpAsOnePlanInCommitOrder() throws Exception {
    appended(3);
    try (SnapshotStream<FileSummary> each = open(EARLIEST);
        SnapshotStream<FileSummary> once = open(EARLIEST.withCatchUp(true))) {
      assertThat(files(once))
          .hasSize(3)
          .isEqualTo(files(each).stream().map(file -> "003" + file.substring(3)).toList());
    }
  }

  @Test
  void anOverwriteIsSkippedWithANoticeOrStopsTheStream() throws Exception {
    FileStoreTable table = appended(1).table();
    try (BatchTableCommit commit = table.newBatchWriteBuilder().newCommit()) {
      commit.truncateTable();
    }
    try (SnapshotStream<FileSummary> stream = open(EARLIEST)) {
      assertThat(events(stream)).hasSize(2).last().isInstanceOf(StreamEvent.Skipped.class);
    }
    assertFails(
        () -> read(EARLIEST.withStopAtChanges(true)),
        Reason.CHANGED_ROWS,
        "Snapshot 2",
        "overwrite");
  }

  @Test
  void aBranchHasItsOwnSnapshotsAndConsumers() throws Exception {
    FileStoreTable table = appended(1).table();
    table.createTag("one");
    table.createBranch("b", "one");
    append(table.switchToBranch("b"), 2);
    try (SnapshotStream<FileSummary> stream = open(EARLIEST.withConsumer(consumer()), "b", ALL)) {
      assertThat(files(stream)).hasSize(3);
    }
    assertThat(table.switchToBranch("b").consumerManager().consumers())
        .isEqualTo(Map.of("etl", 4L));
    assertThat(read(EARLIEST.withConsumer(consumer()))).containsExactly(1L);
    assertThatThrownBy(() -> open(EARLIEST, "c", ALL))
        .hasMessageContaining("(branch c) does not exist");
  }

  @Test
  void anEmptyTableIsWaitedForButAWrongFilterIsNot() throws Exception {
    FileStoreTable table = appended(0).table();
    assertThatThrownBy(() -> open(LATEST, "main", Filter.parse("nope = 1")))
        .isInstanceOf(InvalidScanException.class);
    try (SnapshotStream<FileSummary> stream = open(LATEST.withStart(Start.At.LATEST_FULL))) {
      assertThat(drain(stream)).isEmpty();
      append(table, 2);
      assertThat(drain(stream)).containsExactly(1L, 2L);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void anExpiryFailsOnlyTheReaderThatItPasses(int before) throws Exception {
    FileStoreTable table = appended(before).table();
    try (SnapshotStream<FileSummary> behind = open(LATEST);
        SnapshotStream<FileSummary> level = open(LATEST)) {
      append(table, 2);
      assertThat(drain(level)).hasSize(2);
      append(table, 1);
      expireAllBut(1, table);
      assertThat(drain(level)).containsExactly(before + 3L);
      assertFails(() -> drain(behind), Reason.EXPIRED, "Snapshot " + (before + 1));
    }
    assertFails(() -> read(LATEST.withStart(new Start.Snapshot(1))), Reason.EXPIRED, "Snapshot 1");
    assertFails(
        () -> read(LATEST.withStart(new Start.Time(Instant.EPOCH))), Reason.EXPIRED, "oldest");
  }

  @Test
  void aRollbackFailsOnlyTheReaderThatItPassesEvenIfItsNumbersAreReused() throws Exception {
    FileStoreTable table = appended(3).table();
    try (SnapshotStream<FileSummary> passed = open(LATEST);
        SnapshotStream<FileSummary> spared = open(EARLIEST.withLookahead(1, 1))) {
      table.rollbackTo(1);
      assertFails(() -> drain(passed), Reason.ROLLED_BACK, "past snapshot 3");
      append(table, 3);
      assertFails(() -> drain(passed), Reason.ROLLED_BACK, "past snapshot 3");
      assertThat(drain(spared)).containsExactly(1L, 2L, 3L, 4L);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void aDropIsNoticedAlsoIfTheTableIsMadeAgain(int commits) throws Exception {
    PaimonFixture paimon = appended(commits);
    try (SnapshotStream<FileSummary> first = open(LATEST);
        SnapshotStream<FileSummary> second = open(LATEST)) {
      paimon.catalog.dropTable(Identifier.create("db", "t"), false);
      assertFails(() -> drain(first), Reason.DROPPED, "was dropped");
      appended(2);
      assertFails(() -> drain(second), Reason.DROPPED, "made again");
    }
  }

  @Test
  void aFileThatIsMissingCutShortOrOutOfReachIsNeverTakenForNothing() throws Exception {
    FileStoreTable table = appended(3).table();
    String list = table.snapshot(2).deltaManifestList();
    String manifest = table.store().manifestListFactory().create().read(list).get(0).fileName();
    for (String name : List.of("snapshot/snapshot-2", "manifest/" + list, "manifest/" + manifest)) {
      Path file = folder().resolve(name);
      byte[] whole = Files.readAllBytes(file);
      for (int length : List.of(0, whole.length / 2, whole.length - 20)) {
        Files.write(file, Arrays.copyOf(whole, length));
        assertFails(() -> read(EARLIEST), Reason.CORRUPT, name);
      }
      Files.delete(file);
      assertFails(() -> read(EARLIEST), Reason.CORRUPT, name);
      Files.write(file, whole);
      failing = call -> call.startsWith("read") && call.endsWith(name);
      try (SnapshotStream<FileSummary> stream = open(EARLIEST)) {
        assertFails(() -> drain(stream), Reason.UNREACHABLE, name);
        failing = call -> false;
        assertThat(drain(stream)).containsExactly(2L, 3L);
      }
    }
  }

  @Test
  void refusesADataEvolutionTable() throws Exception {
    appended(0, "row-tracking.enabled=true", "data-evolution.enabled=true");
    assertThatThrownBy(() -> read(EARLIEST))
        .isInstanceOf(UnsupportedOperationException.class)
        .hasMessageContaining("data-evolution.enabled");
  }
}
