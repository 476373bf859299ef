package dev.lakeplan.format.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doAnswer;

import dev.lakeplan.batch.Progress;
import dev.lakeplan.batch.ThreadRunner;
import dev.lakeplan.batch.Workspace;
import dev.lakeplan.cleanup.CleanReport;
import dev.lakeplan.cleanup.CleanRequest;
import dev.lakeplan.cleanup.CleanableTable;
import dev.lakeplan.cleanup.Deleted;
import dev.lakeplan.cleanup.ExpireReport;
import dev.lakeplan.compaction.CompactRequest;
import dev.lakeplan.compaction.Compactor;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.format.TableAddress;
import dev.lakeplan.testing.UpsertedTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.GenericStatisticsFile;
import org.apache.iceberg.ImmutableGenericPartitionStatisticsFile;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.hadoop.HadoopTables;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The ten rules of docs/deleting-files.md, in their order. */
class DeletionRulesTest extends CleanupTestBase {
  private static final TableIdentifier NAME = TableIdentifier.of("db", "t");

  @Test
  void rule1KeepsWhatATagOrABranchReachesThoughMainRemovedIt() {
    table.upsert(0, 3);
    long tagged = current();
    table.upsert(3, 5);
    table.table().manageSnapshots().createTag("tag", tagged).createBranch("side").commit();
    table.upsert(5).toBranch("side").commit();
    compact();

    assertThat(expire(ALL_OLD).expiredSnapshots()).isEqualTo(4);
    assertThat(clean(ANY_AGE).deleted().files()).isZero();

    assertThat(table.step()).isEqualTo(4);
    assertThat(table.stepAt(tagged)).isEqualTo(2);
    assertThat(table.stepAt(table.table().snapshot("side").snapshotId())).isEqualTo(5);
    assertOnlyLiveFilesAreStored();
  }

  @Test
  void rule1KeepsAFileThatWasRemovedAndAddedAgainUnderAnotherSpelling() {
    DataFile file = table.write(0);
    table.table().newAppend().appendFile(file).commit();
    table.table().newDelete().deleteFile(file).commit();
    table
        .table()
        .newAppend()
        .appendFile(respelled(file, pathOf(file.location()).toString()))
        .commit();

    assertThat(expire(ALL_OLD).dataFiles().files()).isZero();
    assertThat(clean(ANY_AGE).deleted().files()).isZero();
    assertThat(table.step()).isZero();
  }

  private DataFile respelled(DataFile file, String location) {
    return DataFiles.builder(table.table().spec()).copy(file).withPath(location).build();
  }

  @Test
  void rule1KeepsASnapshotThatIsTaggedDuringTheExpiry() {
    table.upsert(0, 4);
    long old = current();
    compact();
    AtomicBoolean raced = new AtomicBoolean();

    ExpireReport report =
        committingBy(
                commit -> {
                  if (!raced.getAndSet(true)) {
                    table.table().manageSnapshots().createTag("late", old).commit();
                  }
                  commit.run();
                })
            .expire(ALL_OLD, Workspace.defaults(), Progress.NONE);

    assertThat(report.expiredSnapshots()).isEqualTo(3);
    assertThat(table.stepAt(old)).isEqualTo(3);
    assertOnlyLiveFilesAreStored();
  }

  @Test
  void rule2RefusesTheFolderThatARenamedTableSharesWithItsSuccessor() {
    table.upsert(0, 2);
    warehouse.tables().renameTable(NAME, TableIdentifier.of("db", "renamed"));
    UpsertedTable renamed =
        new UpsertedTable(warehouse.tables().loadTable(TableIdentifier.of("db", "renamed")));
    table =
        UpsertedTable.create(warehouse.tables(), "db.t", "write.metadata.previous-versions-max=1")
            .upsert(0, 4);
    compact();

    assertRefused(() -> clean(ANY_AGE), "db.renamed has files in its folder");
    assertThat(expire(ALL_OLD).dataFiles().files()).isEqualTo(4);
    assertThat(table.storedFiles(LOCAL))
        .containsAll(renamed.liveFiles())
        .containsAll(table.liveFiles());

    warehouse.tables().dropTable(TableIdentifier.of("db", "renamed"), false);
    assertRefused(() -> clean(ANY_AGE), "metadata of another table");
  }

  @Test
  void rule2RefusesAFolderThatAnotherTableLiesInOrWritesTo() throws IOException {
    table.upsert(0, 1);
    UpsertedTable.create(warehouse.tables(), "db.t.inner");
    assertRefused(() -> clean(ANY_AGE), "db.t.inner");
    warehouse.tables().dropTable(TableIdentifier.parse("db.t.inner"), true);

    UpsertedTable.create(
        warehouse.tables(), "db.guest", "write.data.path=" + table.table().location() + "/data");
    assertRefused(() -> clean(ANY_AGE), "db.guest");
    warehouse.tables().dropTable(TableIdentifier.parse("db.guest"), true);

    oldStray("paimon/schema/schema-0");
    assertRefused(() -> clean(ANY_AGE), "another format");
  }

  @Test
  void rule2RefusesATableThatIsRegisteredTwiceOrIsAheadInAnotherCatalog() {
    table.upsert(0, 4);
    TableIdentifier twin = TableIdentifier.of("db", "twin");
    Table other =
        warehouse.tables().registerTable(twin, TableUtil.metadataFileLocation(table.table()));
    compact();
    assertRefused(() -> expire(ALL_OLD), "db.twin has the same UUID");
    assertRefused(() -> clean(ANY_AGE), "db.twin has the same UUID");

    new UpsertedTable(other).upsert(4, 7);
    warehouse.tables().dropTable(twin, false);
    assertRefused(() -> clean(ANY_AGE), "newer than the catalog's version");
  }

  @ParameterizedTest
  @ValueSource(strings = {"hdfs://", "hdfs://namenode:8020"})
  void rule3StopsAtAPathThatDiffersOnlyInSchemeOrAuthority(String prefix) {
    DataFile file = table.write(0);
    table
        .table()
        .newAppend()
        .appendFile(respelled(file, prefix + pathOf(file.location())))
        .commit();

    assertRefused(() -> clean(ANY_AGE), "differ only in scheme or authority");
  }

  @Test
  void rule3LeavesASiblingWithALongerNameAndWhatLinksLeadTo() throws IOException {
    UpsertedTable sibling = UpsertedTable.create(warehouse.tables(), "db.t2").upsert(0, 1);
    DataFile file = table.write(0);
    Path alias = Files.createSymbolicLink(folder.resolve("alias"), folder.resolve("db/t"));
    Files.createSymbolicLink(folder.resolve("db/t/link"), folder.resolve("db/t2"));
    table
        .table()
        .newAppend()
        .appendFile(
            respelled(
                file,
                alias
                    .resolve(folder.resolve("db/t").relativize(pathOf(file.location())))
                    .toString()))
        .commit();

    assertThat(clean(ANY_AGE).deleted().files()).isZero();
    assertThat(sibling.step()).isZero();
    assertThat(table.step()).isZero();
  }

  @Test
  void rule4SparesFilesThatAreRecentOrOfUnknownAge() throws IOException {
    table.upsert(0, 1);
    Path old = oldStray("data/old");
    Path recent = stray("data/recent", Duration.ofDays(2));
    Path undated = Files.setLastModifiedTime(oldStray("data/undated"), FileTime.fromMillis(0));

    CleanReport report = clean(CleanRequest.defaults());

    assertThat(report.orphans()).isEqualTo(new Deleted(1, 5));
    assertThat(report.tooRecent()).isEqualTo(2);
    assertThat(old).doesNotExist();
    assertThat(List.of(recent, undated)).allMatch(Files::exists);
    assertThatThrownBy(() -> CleanRequest.defaults().withOlderThan(Duration.ofHours(23), false))
        .hasMessageContaining("allow-recent");
  }

  @Test
  void rule5KeepsAFileThatIsCommittedWhileTheFolderIsListed() throws IOException {
    table.upsert(0, 1);
    RowDelta slowWrite = table.upsert(1);
    doAnswer(
            call -> {
              LOCAL.listRecursively(call.getArgument(0), call.getArgument(1));
              slowWrite.commit();
              return null;
            })
        .when(storage)
        .listRecursively(any(), any());

    assertThat(clean(ANY_AGE).deleted().files()).isZero();
    assertThat(table.step()).isEqualTo(1);
  }

  @Test
  void rule5DoesNotTrustAVersionHint() throws IOException {
    Location location = Location.of(folder.resolve("path"));
    UpsertedTable byPath =
        new UpsertedTable(
                new HadoopTables(new Configuration())
                    .create(table.table().schema(), table.table().spec(), location.path()))
            .upsert(0, 4);
    Path metadata = folder.resolve("path/metadata");
    Files.delete(metadata.resolve("v2.metadata.json"));
    Files.writeString(metadata.resolve("version-hint.text"), "1");

    CleanReport report =
        iceberg
            .open(TableAddress.of(LOCAL, location))
            .cleanup()
            .clean(ANY_AGE, Workspace.defaults(), Progress.NONE);

    assertThat(report.orphans().files()).as("the checksum of v2").isEqualTo(1);
    assertThat(metadata.resolve("version-hint.text")).exists();
    assertThat(byPath.stepAt(byPath.table().currentSnapshot().snapshotId())).isEqualTo(3);
  }

  @Test
  void rule6KeepsStatisticsUntilTheirSnapshotExpires() throws IOException {
    List<Path> statistics = new ArrayList<>();
    for (int step = 0; step < 2; step++) {
      table.upsert(step, step + 1);
      Path puffin = oldStray("metadata/" + step + ".stats");
      Path partitions = oldStray("metadata/partition-stats-" + step + ".parquet");
      table
          .table()
          .updateStatistics()
          .setStatistics(new GenericStatisticsFile(current(), puffin.toString(), 5, 1, List.of()))
          .commit();
      table
          .table()
          .updatePartitionStatistics()
          .setPartitionStatistics(
              ImmutableGenericPartitionStatisticsFile.builder()
                  .snapshotId(current())
                  .path(partitions.toString())
                  .fileSizeInBytes(5)
                  .build())
          .commit();
      statistics.addAll(List.of(puffin, partitions));
    }

    assertThat(clean(ANY_AGE).deleted().files()).isZero();
    expire(ALL_OLD);
    assertThat(statistics).map(Files::exists).containsExactly(false, false, true, true);
  }

  @Test
  void rule6KeepsAPuffinFileWhileAnyOfItsVectorsIsLive() throws IOException {
    table.table().updateProperties().set("format-version", "3").commit();
    Path puffin = oldStray("data/vectors.puffin");
    List<DataFile> files = List.of(table.write(0), table.write(1));
    List<DeleteFile> vectors =
        files.stream()
            .map(
                file ->
                    FileMetadata.deleteFileBuilder(table.table().spec())
                        .ofPositionDeletes()
                        .withPath(puffin.toString())
                        .withPartition(file.partition())
                        .withReferencedDataFile(file.location())
                        .withContentOffset(files.indexOf(file))
                        .withContentSizeInBytes(1)
                        .withFileSizeInBytes(5)
                        .withRecordCount(1)
                        .build())
            .toList();
    for (int i = 0; i < 2; i++) {
      table.table().newRowDelta().addRows(files.get(i)).addDeletes(vectors.get(i)).commit();
    }

    for (int i = 0; i < 2; i++) {
      assertThat(puffin).exists();
      table
          .table()
          .newRowDelta()
          .removeRows(files.get(i))
          .removeDeletes(vectors.get(i))
          .validateFromSnapshot(current())
          .commit();
      expire(ALL_OLD);
      assertThat(clean(ANY_AGE).deleted().files()).isZero();
    }
    assertThat(puffin).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void rule7DeletesNothingAfterACommitWhoseOutcomeIsUnknown(boolean lands) {
    table.upsert(0, 4);
    compact();
    Set<Location> before = table.storedFiles(LOCAL);
    CleanableTable unsure =
        committingBy(
            commit -> {
              if (lands) {
                commit.run();
              }
              throw new CommitStateUnknownException(new IOException("The answer was lost"));
            });

    assertThatThrownBy(() -> unsure.expire(ALL_OLD, Workspace.defaults(), Progress.NONE))
        .isInstanceOf(CommitStateUnknownException.class);
    assertThat(table.storedFiles(LOCAL)).containsAll(before);
  }

  @Test
  void rule8KeepsTheWayFromTheHeadToTheLastSnapshotOfEachFlinkJob() {
    List<String> jobs = List.of("a", "a", "b", "", "b", "");
    for (int step = 0; step < jobs.size(); step++) {
      table
          .upsert(step)
          .set(jobs.get(step).isEmpty() ? "engine" : "flink.job-id", jobs.get(step))
          .commit();
    }
    List<Long> all = table.snapshotIds();

    assertThat(expire(ALL_OLD).warnings())
        .singleElement()
        .asString()
        .contains("4 snapshots stay for a Flink job");
    assertThat(table.snapshotIds()).isEqualTo(all.subList(1, 6));

    table.table().updateProperties().set("lakeplan.expire.flink-max-age", "0s").commit();
    assertThat(expire(ALL_OLD).retainedSnapshots()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"missing list", "cut list", "missing manifest", "cut manifest"})
  void rule9StopsOnMetadataThatCannotBeRead(String damage) throws IOException {
    table.upsert(0, 4);
    compact();
    oldStray("data/stray");
    Snapshot snapshot = table.table().currentSnapshot();
    Path file =
        pathOf(
            damage.endsWith("list")
                ? snapshot.manifestListLocation()
                : snapshot.allManifests(table.table().io()).get(0).path());
    byte[] whole = Files.readAllBytes(file);
    Files.delete(file);
    if (damage.startsWith("cut")) {
      Files.write(file, Arrays.copyOf(whole, whole.length - 20));
    }

    assertRefused(() -> expire(ALL_OLD), "cannot be read", file.getFileName().toString());
    assertRefused(() -> clean(ANY_AGE), "cannot be read", file.getFileName().toString());
  }

  @Test
  void rule9StopsOnAnUnreadableMetadataFileAndWhereGarbageCollectionIsOff() throws IOException {
    table.upsert(0, 2);
    oldStray("metadata/00001-torn.metadata.json");
    assertRefused(() -> clean(ANY_AGE), "00001-torn.metadata.json");

    table.table().updateProperties().set("gc.enabled", "false").commit();
    assertRefused(() -> expire(ALL_OLD), "gc.enabled");
    assertRefused(() -> clean(ANY_AGE), "gc.enabled");
    assertThat(open().cleanup().snapshots(ALL_OLD).expirable()).isZero();
  }

  @Test
  void rule10DropsADeleteFileOnlyOnceNoReaderWouldApplyIt() {
    table.upsert(0, UpsertedTable.KEYS + 2);
    Compactor.run(
        open().dataFiles(),
        CompactRequest.defaults().withPartition(Map.of("part", "0")),
        new ThreadRunner(Workspace.defaults()),
        Progress.NONE);
    expire(ALL_OLD);
    clean(ANY_AGE);

    assertThat(table.total("delete-files")).as("that of the other partition").isEqualTo(1);
    assertThat(table.step()).isEqualTo(UpsertedTable.KEYS + 1);
    assertOnlyLiveFilesAreStored();
  }
}
