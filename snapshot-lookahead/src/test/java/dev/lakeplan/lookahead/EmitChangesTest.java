package dev.lakeplan.lookahead;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.lakeplan.fileio.Location;
import dev.lakeplan.lookahead.spi.FileChanges;
import dev.lakeplan.lookahead.spi.FollowException.Reason;
import dev.lakeplan.planner.ScanRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.DeleteFiles;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.RowDelta;
import org.junit.jupiter.api.Test;

class EmitChangesTest extends StreamTestBase {
  private static final StreamOptions EMIT = EARLIEST.withEmitChanges(true);

  private long overwrite(int old, int by) {
    table.newOverwrite().deleteFile(file(old)).addFile(file(by)).commit();
    return table.currentSnapshot().snapshotId();
  }

  private static String describe(ChangeEvent<FileScanTask> change) {
    return "-" + ids(change.files().removed()) + "+" + ids(change.files().added());
  }

  private static List<String> events(SnapshotStream<FileScanTask> stream) {
    List<String> events = new ArrayList<>();
    boolean more = true;
    while (more) {
      more =
          stream.next(
              Duration.ZERO,
              event -> events.add(text(event)),
              change -> events.add(describe(change)));
    }
    return events;
  }

  private List<String> emitted(StreamOptions options) {
    try (SnapshotStream<FileScanTask> stream = open(options)) {
      return events(stream);
    }
  }

  @Test
  void changesComeInOrderAndACatchUpSpansNone() {
    table.newOverwrite().addFile(file(1)).deleteFile(file(0)).commit();
    append(2);
    compact(2, 3);
    append(4);
    overwrite(3, 5);
    table.newDelete().deleteFile(file(1)).commit();
    append(6);
    append(7);

    assertThat(emitted(EMIT))
        .containsExactly("-[]+[1]", "[2]", "[4]", "-[3]+[5]", "-[1]+[]", "[6]", "[7]");
    assertThat(emitted(EMIT.withCatchUp(true)))
        .containsExactly("-[]+[1]", "[2, 4]", "-[3]+[5]", "-[1]+[]", "[6, 7]");
  }

  @Test
  void aStreamThatFollowsGetsLaterChangesOneByOne() {
    append(1);
    try (SnapshotStream<FileScanTask> stream =
        open(EMIT.withStart(Start.At.LATEST_FULL).withCatchUp(true))) {
      assertThat(events(stream)).containsExactly("[1]");
      overwrite(1, 2);
      append(3);
      append(4);
      assertThat(events(stream)).containsExactly("-[1]+[2]", "[3]", "[4]");
    }
  }

  @Test
  void aFileThatIsRemovedAndAddedAgainIsBoth() {
    append(1, 2);
    overwrite(1, 1);

    assertThat(emitted(EMIT)).containsExactly("[1, 2]", "-[1]+[1]");
  }

  @Test
  void aDeleteFileThatNamesItsDataFileIsFoundInAnyPartition() {
    append(1, 2);
    table.updateSpec().addField("id").commit();
    DeleteFile misplaced =
        FileMetadata.deleteFileBuilder(table.spec())
            .ofPositionDeletes()
            .withPath(table.location() + "/data/deletes.parquet")
            .withPartitionPath("id=7")
            .withReferencedDataFile(table.location() + "/data/2.parquet")
            .withRecordCount(1)
            .withFileSizeInBytes(9)
            .build();

    FileChanges<FileScanTask> change = changeOf(table.newRowDelta().addDeletes(misplaced));

    assertThat(planner.plan(table, ScanRequest.builder().build()).tasks())
        .filteredOn(task -> !task.deletes().isEmpty())
        .hasSize(1);
    assertThat(change.addedDeletes().get(0).appliesTo())
        .containsExactly(misplaced.referencedDataFile());
  }

  @Test
  void anEqualityDeleteAppliesToTheOlderFilesWithinItsBounds() {
    append(1, 5, 6, 9, 7);
    append(8, 4);
    DeleteFile deletes =
        FileMetadata.deleteFileBuilder(table.spec())
            .ofEqualityDeletes(1)
            .withPath(table.location() + "/data/deletes.parquet")
            .withMetrics(new Metrics(2L, null, null, null, null, bound(4), bound(7)))
            .withFileSizeInBytes(9)
            .build();

    FileChanges<FileScanTask> change =
        changeOf(table.newRowDelta().addDeletes(deletes).addRows(file(4_000)));

    assertThat(change.addedDeletes().get(0).appliesTo())
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(4, 5, 6, 7).map(id -> file(id).location()).toList());
    assertThat(change.changed()).hasSize(4);
  }

  private FileChanges<FileScanTask> changeOf(RowDelta delta) {
    List<FileChanges<FileScanTask>> changes = new ArrayList<>();
    try (SnapshotStream<FileScanTask> stream = open(EMIT.withStart(Start.At.LATEST))) {
      delta.commit();
      stream.next(Duration.ZERO, event -> {}, change -> changes.add(change.files()));
    }
    return changes.get(0);
  }

  @Test
  void aChangeOfManyPagesIsWhole() {
    append(IntStream.range(0, 2_500).toArray());
    DeleteFiles delete = table.newDelete();
    IntStream.range(10, 2_500).forEach(id -> delete.deleteFile(file(id)));
    delete.commit();

    assertThat(emitted(EMIT))
        .last()
        .isEqualTo("-" + IntStream.range(10, 2_500).boxed().toList() + "+[]");
  }

  @Test
  void aConsumerGetsAgainTheChangeThatItsHandlerFailedOn() {
    append(1);
    overwrite(1, 2);
    try (SnapshotStream<FileScanTask> stream = open(EMIT.withConsumer(consumer()))) {
      Consumer<ChangeEvent<FileScanTask>> failing =
          change -> {
            throw new ArithmeticException();
          };
      assertThat(stream.next(Duration.ZERO, event -> {}, failing)).isTrue();
      assertThatThrownBy(() -> stream.next(Duration.ZERO, event -> {}, failing))
          .isInstanceOf(ArithmeticException.class);
    }

    assertThat(emitted(EMIT.withConsumer(consumer()))).containsExactly("-[1]+[2]");
    assertThat(emitted(EMIT.withConsumer(consumer()))).isEmpty();
  }

  @Test
  void aChangeWhoseParentHasExpiredIsAGapForAllButAReaderOfWhatIsLeft() {
    append(1);
    assertThat(emitted(EMIT.withConsumer(consumer()))).containsExactly("[1]");
    long change = overwrite(1, 2);
    expireAllButLast();
    append(3);

    assertThat(emitted(EMIT)).containsExactly("overwrite", "[3]");
    for (StreamOptions options :
        List.of(EMIT.withConsumer(consumer()), EMIT.withStart(new Start.Snapshot(change)))) {
      assertFails(
          () -> emitted(options),
          Reason.EXPIRED,
          "" + change,
          "the snapshot before it",
          "latest-full");
    }
  }

  @Test
  void aDamagedManifestOfTheParentIsNamed() throws IOException {
    append(1);
    String manifest = table.currentSnapshot().dataManifests(table.io()).get(0).path();
    long change = overwrite(1, 2);
    Files.writeString(Path.of(Location.of(manifest).path()), "torn");

    assertFails(
        () -> emitted(EMIT.withStart(new Start.Snapshot(change))), Reason.CORRUPT, manifest);
  }

  @Test
  void changesAreReadAheadAndOnlyIfTheyAreEmitted() {
    IntStream.range(0, 4).forEach(id -> overwrite(id, id + 1));
    read(EARLIEST);
    assertThat(planner.statistics().index().listsRead()).isZero();

    try (SnapshotStream<FileScanTask> stream = open(EMIT)) {
      stream.next(Duration.ZERO, event -> {}, change -> {});
      await().until(() -> planner.statistics().index().listsRead() == 4);
      assertThat(events(stream)).hasSize(3);
    }
  }

  @Test
  void aChangeIsNeverDroppedForWantOfAHandler() {
    assertThatThrownBy(() -> read(EMIT)).hasMessageContaining("needs a handler");
    assertThatThrownBy(() -> open(EMIT.withStopAtChanges(true))).hasMessageContaining("both");
  }
}
