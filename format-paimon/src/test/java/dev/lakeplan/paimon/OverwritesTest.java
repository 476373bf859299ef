package dev.lakeplan.paimon;

import static dev.lakeplan.paimon.PaimonFixture.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeplan.fileio.Location;
import dev.lakeplan.lookahead.ChangeEvent;
import dev.lakeplan.lookahead.SnapshotStream;
import dev.lakeplan.lookahead.Start;
import dev.lakeplan.lookahead.StreamOptions;
import dev.lakeplan.lookahead.spi.FileChanges;
import dev.lakeplan.lookahead.spi.FileSummary;
import dev.lakeplan.lookahead.spi.FollowException.Reason;
import dev.lakeplan.planner.Filter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OverwritesTest extends TailTestBase {
  private static final StreamOptions EMIT = EARLIEST.withEmitChanges(true);

  private static void overwrite(FileStoreTable table, InternalRow... rows) throws Exception {
    BatchWriteBuilder builder = table.newBatchWriteBuilder().withOverwrite();
    try (BatchTableWrite write = builder.newWrite();
        BatchTableCommit commit = builder.newCommit()) {
      for (InternalRow row : rows) {
        write.write(row);
      }
      commit.commit(write.prepareCommit());
    }
  }

  /** Deletes a row of the first day's one file by a vector. */
  private static void deleteRow(FileStoreTable table, int position) throws Exception {
    Compactions.deleteRow(
        table,
        table.store().newScan().plan().files().stream()
            .filter(file -> file.partition().getInt(0) == 1)
            .findFirst()
            .orElseThrow(),
        position);
  }

  private List<ChangeEvent<FileSummary>> changes(StreamOptions options, Filter filter) {
    List<ChangeEvent<FileSummary>> changes = new ArrayList<>();
    try (SnapshotStream<FileSummary> stream = open(options.withFollow(false), "main", filter)) {
      while (!stream.hasEnded()) {
        stream.next(Duration.ZERO, event -> {}, changes::add);
      }
    }
    return changes;
  }

  /** The files of Paimon's own scan of a snapshot. */
  private static List<String> filesAt(FileStoreTable table, long snapshot) {
    return table.newSnapshotReader().withSnapshot(snapshot).read().dataSplits().stream()
        .flatMap(
            split ->
                split.dataFiles().stream()
                    .map(
                        file ->
                            Location.of(split.bucketPath()).resolve(file.fileName()).toString()))
        .toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"append", "none", "input"})
  void overwritesLeadFromEachSnapshotsFilesToTheNext(String producer) throws Exception {
    PaimonFixture paimon =
        producer.equals("append")
            ? PaimonFixture.append(warehouse, "file.format=avro")
            : PaimonFixture.keyed(
                warehouse, "file.format=avro", "bucket=2", "changelog-producer=" + producer);
    paimon.write(row(1, 1, "a"), row(1, 2, "a"), row(2, 3, "a"));
    FileStoreTable table = paimon.table();
    overwrite(table, row(1, 4, "b"), row(3, 5, "b"));
    try (BatchTableCommit commit = table.newBatchWriteBuilder().newCommit()) {
      commit.truncatePartitions(List.of(Map.of("day", "2")));
    }

    List<ChangeEvent<FileSummary>> changes = changes(EMIT, ALL);

    assertThat(changes).map(change -> change.commit().snapshotId()).containsExactly(2L, 3L);
    List<String> files = new ArrayList<>(filesAt(table, 1));
    for (ChangeEvent<FileSummary> change : changes) {
      change.files().removed().forEach(file -> assertThat(files.remove(file.filePath())).isTrue());
      change.files().added().forEach(file -> files.add(file.filePath()));
      assertThat(files)
          .containsExactlyInAnyOrderElementsOf(filesAt(table, change.commit().snapshotId()));
    }
    FileChanges<FileSummary> filtered = changes(EMIT, Filter.parse("day = 3")).get(0).files();
    assertThat(filtered.added()).map(FileSummary::partition).containsExactly("day=3");
    assertThat(filtered.removed()).isEmpty();
    expireAllBut(1, table);
    assertThat(changes(EMIT, ALL))
        .singleElement()
        .extracting(ChangeEvent::files)
        .isEqualTo(changes.get(1).files());
  }

  @Test
  void aDeletionVectorNamesItsFileAndTheVectorThatItReplaces() throws Exception {
    PaimonFixture paimon = PaimonFixture.append(warehouse, "deletion-vectors.enabled=true");
    paimon.write(row(1, 1, "a"), row(1, 2, "a"), row(1, 3, "a"), row(2, 4, "a"));
    FileStoreTable table = paimon.table();
    deleteRow(table, 0);
    deleteRow(table, 1);
    assertThat(paimon.rows()).containsExactly("1/3/a", "2/4/a");
    overwrite(table, row(1, 5, "b"));

    List<FileChanges<FileSummary>> changes =
        changes(EMIT, ALL).stream().map(ChangeEvent::files).toList();

    assertThat(changes).hasSize(3);
    FileChanges.DeleteChange first = changes.get(0).addedDeletes().get(0);
    FileChanges.DeleteChange second = changes.get(1).addedDeletes().get(0);
    assertThat(first.replaces()).isNull();
    assertThat(second.replaces()).isEqualTo(first.file()).isNotEqualTo(second.file());
    assertThat(changes.get(1).changed())
        .singleElement()
        .satisfies(
            file -> {
              assertThat(second.appliesTo()).containsExactly(file.after().filePath());
              assertThat(file.before().deleteFiles()).containsExactly(first.file());
            });
    assertThat(changes.get(2).removed())
        .flatMap(FileSummary::deleteFiles)
        .containsExactly(second.file());
    assertThat(changes.get(2).changed()).isEmpty();
    assertThat(changes(EMIT, Filter.parse("day = 2")).get(1).files().addedDeletes()).isEmpty();
    expireAllBut(2, table);
    assertThat(changes(EMIT, ALL)).hasSize(1);
    assertFails(
        () -> changes(EMIT.withStart(new Start.Snapshot(3)), ALL),
        Reason.EXPIRED,
        "the snapshot before it");
  }

  @Test
  void vectorsThatAreTurnedOnWhileAStreamRunsAreSeen() throws Exception {
    PaimonFixture paimon = PaimonFixture.append(warehouse, "deletion-vectors.modifiable=true");
    paimon.write(row(1, 1, "a"), row(1, 2, "a"));
    List<ChangeEvent<FileSummary>> changes = new ArrayList<>();
    try (SnapshotStream<FileSummary> stream = open(EMIT.withStart(Start.At.LATEST))) {
      paimon
          .table()
          .schemaManager()
          .commitChanges(SchemaChange.setOption("deletion-vectors.enabled", "true"));
      deleteRow(paimon.table(), 0);
      stream.next(Duration.ZERO, event -> {}, changes::add);
    }

    assertThat(changes.get(0).files().addedDeletes()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"lookup", "full-compaction"})
  void anOverwriteStopsTheStreamOfAChangelogThatComesLate(String producer) throws Exception {
    PaimonFixture paimon =
        PaimonFixture.keyed(
            warehouse, "file.format=avro", "bucket=1", "changelog-producer=" + producer);
    paimon.write(row(1, 1, "a"));
    assertThat(changes(EMIT, ALL)).isEmpty();
    try (BatchTableCommit commit = paimon.table().newBatchWriteBuilder().newCommit()) {
      commit.truncateTable();
    }

    assertFails(() -> changes(EMIT, ALL), Reason.CHANGED_ROWS, producer, "latest-full");
  }

  @Test
  void anOverwriteThatLivesOnOnlyAsAChangelogHasExpired() throws Exception {
    PaimonFixture paimon =
        PaimonFixture.keyed(
            warehouse,
            "file.format=avro",
            "bucket=1",
            "changelog-producer=input",
            "snapshot.num-retained.min=1",
            "snapshot.num-retained.max=1",
            "changelog.num-retained.max=10");
    overwrite(paimon.table(), row(1, 1, "a"));
    overwrite(paimon.table(), row(1, 2, "a"));
    paimon.write(row(1, 3, "a"));
    overwrite(paimon.table(), row(1, 4, "a"));
    paimon.write(row(1, 5, "a"));

    assertFails(() -> changes(EMIT, ALL), Reason.EXPIRED, "Snapshot 4", "expired unread");
  }

  @Test
  void anOutageLosesNoOverwrite() throws Exception {
    overwrite(appended(1).table(), row(1, 5, "b"));
    List<ChangeEvent<FileSummary>> changes = new ArrayList<>();
    try (SnapshotStream<FileSummary> stream = open(EMIT.withStart(new Start.Snapshot(2)))) {
      failing = call -> call.contains("/manifest/");
      assertFails(
          () -> stream.next(Duration.ZERO, event -> {}, changes::add),
          Reason.UNREACHABLE,
          "manifest");
      failing = call -> false;
      stream.next(Duration.ZERO, event -> {}, changes::add);
    }

    assertThat(changes)
        .singleElement()
        .satisfies(change -> assertThat(change.files().removed()).hasSize(1));
  }
}
