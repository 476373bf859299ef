package dev.lakeplan.paimon;

import static dev.lakeplan.paimon.Compactions.compact;
import static dev.lakeplan.paimon.Compactions.compactAround;
import static dev.lakeplan.paimon.Compactions.latestId;
import static dev.lakeplan.paimon.Compactions.liveFiles;
import static dev.lakeplan.paimon.Compactions.storedFiles;
import static dev.lakeplan.paimon.PaimonFixture.deletion;
import static dev.lakeplan.paimon.PaimonFixture.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;

import dev.lakeplan.batch.Progress;
import dev.lakeplan.batch.ThreadRunner;
import dev.lakeplan.batch.Workspace;
import dev.lakeplan.compaction.CompactReport;
import dev.lakeplan.compaction.CompactRequest;
import dev.lakeplan.compaction.Compactor;
import dev.lakeplan.compaction.spi.CompactableTable;
import dev.lakeplan.compaction.spi.CompactionConflictException;
import dev.lakeplan.compaction.spi.Tally;
import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.format.TableAddress;
import dev.lakeplan.paimon.Compactions.Prepared;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.paimon.Snapshot;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.options.ExpireConfig;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PaimonCompactionTest {
  @TempDir private Path folder;

  /** Two partitions of two files each. */
  private PaimonFixture keyed(String... options) throws Exception {
    PaimonFixture paimon =
        PaimonFixture.keyed(
            folder,
            Stream.concat(
                    Stream.of("bucket=1", "write-only=true", "file.format=avro"),
                    Stream.of(options))
                .toArray(String[]::new));
    paimon.write(row(1, 1, "a"), row(1, 2, "a"), row(2, 1, "a"));
    paimon.write(row(1, 1, "b"), deletion(1, 2), row(2, 2, "b"));
    return paimon;
  }

  @Test
  void oneCommitMergesEachBucketAndASecondRunFindsNothing() throws Exception {
    PaimonFixture paimon = keyed();

    CompactReport report = compact(paimon);

    assertThat(report.snapshotId()).isEqualTo(3);
    assertThat(report.compacted())
        .extracting(Tally::buckets, Tally::removedFiles, Tally::addedFiles, Tally::deletedRows)
        .containsExactly(2L, 4L, 2L, 3L);
    assertThat(paimon.table().snapshot(3).commitKind()).isEqualTo(Snapshot.CommitKind.COMPACT);
    assertThat(paimon.rows()).containsExactly("1/1/b", "2/1/a", "2/2/b");
    assertThat(compact(paimon).snapshotId()).isNull();
    assertThat(latestId(paimon)).isEqualTo(3);
  }

  @Test
  void aDryRunCountsTheChosenPartitionsAndWritesNothing() throws Exception {
    PaimonFixture paimon = keyed();
    Set<String> stored = storedFiles(paimon);
    CompactRequest dayTwo = CompactRequest.defaults().withPartition(Map.of("day", "2"));

    assertThat(compact(paimon, dayTwo.withDryRun()).compacted().removedFiles()).isEqualTo(2);
    assertThat(storedFiles(paimon)).isEqualTo(stored);

    compact(paimon, dayTwo);
    assertThat(liveFiles(paimon))
        .extracting(file -> file.partition().getInt(0))
        .containsExactlyInAnyOrder(1, 1, 2);
  }

  @Test
  void aScheduledRunWaitsForFiveFilesOfASize() throws Exception {
    PaimonFixture paimon = PaimonFixture.append(folder, "file.format=avro");
    paimon.write(LongStream.range(100, 200).mapToObj(id -> row(1, id, "large")).toList());
    for (int id = 0; id < 5; id++) {
      assertThat(compact(paimon, CompactRequest.defaults().withManual(false)).snapshotId())
          .isNull();
      paimon.write(row(1, id, "a"));
    }
    assertThat(
            compact(paimon, CompactRequest.defaults().withManual(false)).compacted().removedFiles())
        .isEqualTo(5);
  }

  @Test
  void theCommitExpiresNothingAndMakesNoTag() throws Exception {
    PaimonFixture paimon =
        keyed(
            "snapshot.num-retained.min=1",
            "snapshot.num-retained.max=1",
            "tag.automatic-creation=batch",
            "partition.expiration-time=1ms",
            "partition.expiration-strategy=update-time",
            "end-input.check-partition-expire=true");

    compact(paimon);

    assertThat(paimon.table().snapshotManager().earliestSnapshotId()).isEqualTo(1);
    assertThat(paimon.table().tagManager().allTagNames()).isEmpty();
    assertThat(paimon.rows()).hasSize(3);
  }

  @Test
  void rowsWrittenAndDeletedMeanwhileHold() throws Exception {
    PaimonFixture paimon = keyed();

    assertThat(
            compactAround(
                    paimon, () -> paimon.write(row(1, 1, "c"), deletion(2, 1), row(2, 3, "c")))
                .snapshotId())
        .isEqualTo(4);

    assertThat(paimon.rows()).containsExactly("1/1/c", "2/2/b", "2/3/c");
  }

  @Test
  void ofTwoCompactorsTheSecondFailsAndDeletesOnlyWhatItWrote() throws Exception {
    PaimonFixture paimon = keyed("changelog-producer=full-compaction");
    // Its one file is only moved to the top level, and so is among the results.
    paimon.write(row(3, 1, "c"));
    Set<String> expected = storedFiles(paimon);

    assertThatThrownBy(
            () ->
                compactAround(
                    paimon,
                    () -> {
                      Set<String> pending = storedFiles(paimon);
                      compact(paimon);
                      storedFiles(paimon).stream()
                          .filter(name -> !pending.contains(name))
                          .forEach(expected::add);
                    }))
        .isInstanceOf(CompactionConflictException.class);

    assertThat(storedFiles(paimon)).isEqualTo(expected);
    assertThat(paimon.rows()).containsExactly("1/1/b", "2/1/a", "2/2/b", "3/1/c");
  }

  @Test
  void aPartitionDroppedMeanwhileStaysDropped() throws Exception {
    PaimonFixture paimon = keyed();

    assertThatThrownBy(
            () ->
                compactAround(
                    paimon,
                    () -> {
                      try (BatchTableCommit commit =
                          paimon.table().newBatchWriteBuilder().newCommit()) {
                        commit.truncatePartitions(List.of(Map.of("day", "2")));
                      }
                    }))
        .isInstanceOf(CompactionConflictException.class);

    assertThat(paimon.rows()).containsExactly("1/1/b");
  }

  @ParameterizedTest
  @ValueSource(strings = {"bucket=-1", "bucket=1 bucket-key=id"})
  void aRowDeletedByAVectorMeanwhileDoesNotComeBack(String buckets) throws Exception {
    PaimonFixture paimon =
        PaimonFixture.append(
            folder, (buckets + " file.format=avro deletion-vectors.enabled=true").split(" ", -1));
    paimon.write(row(1, 1, "a"), row(1, 2, "a"));
    paimon.write(row(1, 3, "a"));

    assertThatThrownBy(
            () ->
                compactAround(
                    paimon,
                    () -> Compactions.deleteRow(paimon.table(), liveFiles(paimon).get(0), 0)))
        .isInstanceOf(CompactionConflictException.class);
    assertThat(paimon.rows()).containsExactly("1/2/a", "1/3/a");

    CompactReport report = compact(paimon);
    assertThat(report.compacted().deletedRows()).isEqualTo(1);
    assertThat(report.removedDeleteFiles()).isEqualTo(1);
    assertThat(paimon.rows()).containsExactly("1/2/a", "1/3/a");
    assertThat(paimon.table().store().newIndexFileHandler().scanEntries()).isEmpty();
  }

  @Test
  void aDryRunWarnsOfWritersThatMakeDeletionVectors() throws Exception {
    PaimonFixture paimon = keyed("deletion-vectors.enabled=true");
    CompactRequest dryRun = CompactRequest.defaults().withDryRun();
    assertThat(compact(paimon, dryRun).compacted().warnings()).isEmpty();

    paimon.table().schemaManager().commitChanges(SchemaChange.setOption("write-only", "false"));

    assertThat(compact(paimon, dryRun).compacted().warnings())
        .singleElement()
        .asString()
        .contains("write-only=true");
  }

  @Test
  void anObjectStoreWithoutALockIsRefusedBeforeAnyFileIsTouched() {
    CompactableTable table =
        new PaimonTable(TableAddress.of(PaimonFixture.STORAGE, Location.of("s3://bucket/db.db/t")))
            .dataFiles();

    assertThatThrownBy(
            () ->
                Compactor.run(
                    table,
                    CompactRequest.defaults(),
                    new ThreadRunner(Workspace.defaults()),
                    Progress.NONE))
        .hasMessageContaining("--single-writer");
  }

  @Test
  void aRepeatedCommitFindsItsSnapshot() throws Exception {
    PaimonFixture paimon = keyed();
    Prepared job = Prepared.on(paimon);
    assertThat(job.commitTo(paimon.open())).isEqualTo(3);
    paimon.write(row(1, 9, "c"));

    assertThat(job.commitTo(paimon.open())).isEqualTo(3);

    assertThat(latestId(paimon)).isEqualTo(4);
    assertThat(paimon.rows()).containsExactly("1/1/b", "1/9/c", "2/1/a", "2/2/b");
  }

  @Test
  void aRepeatedCommitWhoseSnapshotHasExpiredDeletesNothing() throws Exception {
    PaimonFixture paimon = keyed();
    Prepared job = Prepared.on(paimon);
    job.commitTo(paimon.open());
    paimon.write(row(1, 9, "c"));
    paimon
        .table()
        .newExpireSnapshots()
        .config(ExpireConfig.builder().snapshotRetainMin(1).snapshotRetainMax(1).build())
        .expire();

    assertThatThrownBy(() -> job.commitTo(paimon.open())).hasMessageContaining("files are kept");

    assertThat(paimon.rows()).containsExactly("1/1/b", "1/9/c", "2/1/a", "2/2/b");
  }

  /** The table on a storage that acts around the first write of a snapshot, and may fail there. */
  private static PaimonTable around(
      PaimonFixture paimon, Compactions.Action before, Compactions.Action after)
      throws IOException {
    FileIO storage = mock(FileIO.class, delegatesTo(PaimonFixture.STORAGE));
    doAnswer(
            call -> {
              before.run();
              Object created = delegatesTo(PaimonFixture.STORAGE).answer(call);
              after.run();
              return created;
            })
        .doAnswer(delegatesTo(PaimonFixture.STORAGE))
        .when(storage)
        .createIfAbsent(any(), any());
    return new PaimonTable(TableAddress.of(storage, Location.of(paimon.folder)));
  }

  private static void timeOut() throws IOException {
    throw new IOException("timed out");
  }

  @Test
  void aCommitWhoseAnswerIsLostCountsOnce() throws Exception {
    PaimonFixture paimon = keyed("commit.max-retries=0");

    assertThat(
            Prepared.on(paimon).commitTo(around(paimon, () -> {}, PaimonCompactionTest::timeOut)))
        .isEqualTo(3);

    assertThat(paimon.rows()).containsExactly("1/1/b", "2/1/a", "2/2/b");
  }

  @Test
  void aCommitThatMayYetGetThroughKeepsItsFiles() throws Exception {
    PaimonFixture paimon = keyed("commit.max-retries=0");
    Prepared job = Prepared.on(paimon);

    assertThatThrownBy(() -> job.commitTo(around(paimon, PaimonCompactionTest::timeOut, () -> {})))
        .hasMessageContaining("files are kept")
        .hasRootCauseMessage("timed out");

    assertThat(job.commitTo(paimon.open())).isEqualTo(3);
    assertThat(paimon.rows()).containsExactly("1/1/b", "2/1/a", "2/2/b");
  }

  @Test
  void aVectorThatWinsTheRaceForTheSnapshotIsAConflictToo() throws Exception {
    PaimonFixture paimon =
        PaimonFixture.append(
            folder,
            "bucket=1",
            "bucket-key=id",
            "file.format=avro",
            "deletion-vectors.enabled=true");
    paimon.write(row(1, 1, "a"), row(1, 2, "a"));
    paimon.write(row(1, 3, "a"));
    PaimonTable racing =
        around(
            paimon,
            () -> Compactions.deleteRow(paimon.table(), liveFiles(paimon).get(0), 0),
            () -> {});

    assertThatThrownBy(() -> Prepared.on(paimon).commitTo(racing))
        .isInstanceOf(CompactionConflictException.class);

    assertThat(paimon.rows()).containsExactly("1/2/a", "1/3/a");
  }

  @Test
  void anAppendTableWhoseRowCountsDoNotAddUpIsNotChanged() throws Exception {
    PaimonFixture paimon = PaimonFixture.append(folder, "file.format=avro", "write-only=true");
    paimon.write(row(1, 1, "a"), row(1, 2, "b"));
    paimon.write(row(1, 3, "c"));
    List<Path> files =
        liveFiles(paimon).stream()
            .sorted(Comparator.comparingLong(file -> file.file().rowCount()))
            .map(file -> paimon.folder.resolve("day=1/bucket-0").resolve(file.fileName()))
            .toList();
    Files.write(files.get(1), Files.readAllBytes(files.get(0)));
    Set<String> stored = storedFiles(paimon);

    assertThatThrownBy(() -> compact(paimon))
        .hasMessageContainingAll("day=1/bucket-0", "have 2 rows, and their manifests say 3");

    assertThat(latestId(paimon)).isEqualTo(2);
    assertThat(storedFiles(paimon)).isEqualTo(stored);
  }

  @Test
  void aLostFileFailsTheJobThoughReadersMaySkipIt() throws Exception {
    PaimonFixture paimon = keyed("scan.ignore-lost-files=true", "scan.ignore-corrupt-files=true");
    ManifestEntry lost =
        liveFiles(paimon).stream()
            .filter(file -> file.partition().getInt(0) == 2)
            .findFirst()
            .orElseThrow();
    Files.delete(paimon.folder.resolve("day=2/bucket-0").resolve(lost.fileName()));
    Set<String> stored = storedFiles(paimon);

    assertThatThrownBy(() -> compact(paimon))
        .hasMessageContainingAll("day=2/bucket-0", lost.fileName());

    assertThat(latestId(paimon)).isEqualTo(2);
    assertThat(storedFiles(paimon)).isEqualTo(stored);
  }

  @ParameterizedTest
  @CsvSource({
    "false, row-tracking.enabled=true, row tracking",
    "false, row-tracking.enabled=true data-evolution.enabled=true, data evolution",
    "false, clustering.columns=id clustering.incremental=true, clustering",
    "false, metadata.iceberg.storage=table-location, Iceberg compatibility",
    "false, data-file.external-paths=file:///elsewhere, external paths",
    "true, bucket=-2, postponed buckets",
    "true, bucket=1 record-level.expire-time=1d record-level.time-field=day, record-level expiry"
  })
  void aFeatureThatWouldNotBePreservedIsRefusedByName(boolean keyed, String options, String feature)
      throws Exception {
    String[] each = options.split(" ", -1);
    PaimonFixture paimon =
        keyed ? PaimonFixture.keyed(folder, each) : PaimonFixture.append(folder, each);

    assertThatThrownBy(() -> compact(paimon))
        .isInstanceOf(UnsupportedOperationException.class)
        .hasMessageContaining(feature);
  }
}
