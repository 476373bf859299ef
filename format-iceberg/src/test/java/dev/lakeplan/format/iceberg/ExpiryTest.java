package dev.lakeplan.format.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakeplan.batch.Progress;
import dev.lakeplan.batch.Workspace;
import dev.lakeplan.cleanup.Deleted;
import dev.lakeplan.cleanup.ExpireReport;
import dev.lakeplan.cleanup.ExpireRequest;
import dev.lakeplan.cleanup.UnsafeDeletionException;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.format.TableAddress;
import dev.lakeplan.lookahead.NamedConsumer;
import dev.lakeplan.lookahead.SnapshotStream;
import dev.lakeplan.lookahead.Start;
import dev.lakeplan.lookahead.StreamEvent;
import dev.lakeplan.lookahead.StreamOptions;
import dev.lakeplan.lookahead.iceberg.IcebergLogs;
import dev.lakeplan.testing.UpsertedTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.hadoop.HadoopTables;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExpiryTest extends CleanupTestBase {
  @Test
  void theDefaultsAreTheTablesOwnAndNothingToExpireMakesNoCommit() {
    table.upsert(0, 4);
    String before = TableUtil.metadataFileLocation(table.table());
    assertThat(expire(ExpireRequest.defaults()).expiredSnapshots()).isZero();
    table.table().refresh();
    assertThat(TableUtil.metadataFileLocation(table.table())).isEqualTo(before);

    table
        .table()
        .updateProperties()
        .set("history.expire.max-snapshot-age-ms", "1")
        .set("history.expire.min-snapshots-to-keep", "3")
        .commit();
    assertThat(expire(ExpireRequest.defaults()).retainedSnapshots()).isEqualTo(3);
    assertThat(expire(ExpireRequest.defaults().withRetainLast(2)).retainedSnapshots()).isEqualTo(2);
  }

  @Test
  void aTablesVersionChangesWithARollbackAndNotWithAnExpiry() {
    table.upsert(0, 4);
    long origin = current();
    String before = open().state().version();
    compact();
    table.table().manageSnapshots().rollbackTo(origin).commit();
    String after = open().state().version();
    expire(ALL_OLD);

    assertThat(open().state().version()).isEqualTo(after).isNotEqualTo(before);
  }

  @Test
  void aDryRunChangesNothingAndReportsWhatTheRealRunFrees() {
    table.table().updateProperties().set("write.metadata.previous-versions-max", "2").commit();
    table.upsert(0, 6);
    compact();
    Set<Location> before = table.storedFiles(LOCAL);
    Map<Location, Long> sizes =
        before.stream()
            .collect(Collectors.toMap(file -> file, file -> pathOf(file.path()).toFile().length()));

    ExpireReport rehearsed = expire(ALL_OLD.withDryRun());
    assertThat(open().cleanup().reclaimableBytes(ALL_OLD, Workspace.defaults(), Progress.NONE))
        .isEqualTo(rehearsed.deleted().bytes());
    assertThat(table.storedFiles(LOCAL)).isEqualTo(before);

    assertThat(expire(ALL_OLD))
        .usingRecursiveComparison()
        .ignoringFields("dryRun")
        .isEqualTo(rehearsed);
    sizes.keySet().removeAll(table.storedFiles(LOCAL));
    assertThat(rehearsed.deleted())
        .isEqualTo(
            new Deleted(sizes.size(), sizes.values().stream().mapToLong(size -> size).sum()));
    assertThat(sizes.keySet())
        .filteredOn(file -> file.name().endsWith(".metadata.json"))
        .hasSize(6);
  }

  @Test
  void aRunningJobsSnapshotAndThoseAfterItStay() throws IOException {
    table.upsert(0, 2);
    List<Long> kept =
        open()
            .hold()
            .during(
                () -> {
                  table.upsert(2, 4);
                  assertThat(expire(ALL_OLD).warnings())
                      .containsExactly("2 snapshots stay for a running job");
                  return table.snapshotIds();
                });
    assertThat(kept).hasSize(3);

    Path killed =
        stray(
            "_lakeplan/%s/holds/1-%d-0123456789abcdef".formatted(table.table().uuid(), kept.get(0)),
            Duration.ofMinutes(6));
    assertThat(expire(ALL_OLD).retainedSnapshots()).isEqualTo(1);
    assertThat(killed).doesNotExist();
  }

  @Test
  void whatAConsumerHasNotReadStaysUpToAnAge() {
    append(0, 2);
    assertThat(read()).isEqualTo(2);
    append(2, 5);

    ExpireReport report = expire(ALL_OLD);
    assertThat(report.expiredSnapshots()).isEqualTo(1);
    assertThat(report.warnings()).containsExactly("3 snapshots stay for the consumer etl");
    assertThat(read()).isEqualTo(3);

    append(5, 7);
    table.table().updateProperties().set("lakeplan.expire.consumer-max-age", "0s").commit();
    assertThat(expire(ALL_OLD).warnings())
        .singleElement()
        .asString()
        .contains("The consumer etl loses its place");
    assertThat(table.snapshotIds()).hasSize(1);
  }

  @Test
  void aConsumersLastSnapshotStaysHoweverOldIfTheNextChangesRows() {
    append(0, 1);
    assertThat(read()).isEqualTo(1);
    TableOperations operations = ((HasTableOperations) table.table()).operations();
    TableMetadata fresh = operations.current();
    long position = fresh.currentSnapshot().snapshotId();
    String longAgo =
        TableMetadataParser.toJson(fresh).replaceAll("\"timestamp-ms\":\\d+", "\"timestamp-ms\":1");
    operations.commit(fresh, TableMetadataParser.fromJson(longAgo));
    table.table().newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();

    expire(ALL_OLD);

    assertThat(table.snapshotIds()).hasSize(2).contains(position);
    assertThat(table.table().snapshot(position).timestampMillis()).isEqualTo(1);
  }

  private void append(int from, int to) {
    IntStream.range(from, to)
        .forEach(step -> table.table().newAppend().appendFile(table.write(step)).commit());
  }

  /** Returns how many files the consumer was given. */
  private long read() {
    NamedConsumer consumer =
        NamedConsumer.in(LOCAL, warehouse.config().stateDirectory().resolve("consumers"), "etl");
    AtomicLong files = new AtomicLong();
    try (SnapshotStream<FileScanTask> stream =
        SnapshotStream.open(
            new IcebergLogs(planner).of(table.table()),
            StreamOptions.defaults()
                .withStart(Start.At.EARLIEST)
                .withFollow(false)
                .withConsumer(consumer))) {
      while (!stream.hasEnded()) {
        stream.next(
            Duration.ZERO,
            event ->
                ((StreamEvent.Plan<FileScanTask>) event)
                    .files()
                    .forEach(file -> files.incrementAndGet()));
      }
    }
    return files.get();
  }

  @Test
  void aSnapshotThatWasCurrentJustNowStaysForItsGrace() {
    table.upsert(0, 3);
    ExpireRequest graceful = ExpireRequest.defaults().withGrace(Duration.ofHours(1));
    table.table().manageSnapshots().setMaxSnapshotAgeMs("main", 1).commit();

    assertThat(expire(graceful).expiredSnapshots()).isZero();
    assertThat(expire(graceful.withOlderThan(Duration.ZERO)).expiredSnapshots()).isEqualTo(2);
  }

  @Test
  void aFileOutsideTheTablesFoldersIsNeverDeleted() {
    UpsertedTable other = UpsertedTable.create(warehouse.tables(), "other.t");
    DataFile foreign = other.write(0);
    other.table().newAppend().appendFile(foreign).commit();
    DataFile sneaking =
        DataFiles.builder(table.table().spec())
            .copy(foreign)
            .withPath(foreign.location().replace("/other/t/", "/db/t/../../other/t/"))
            .build();
    table.table().newAppend().appendFile(foreign).appendFile(sneaking).commit();
    table.table().newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();

    assertThat(expire(ALL_OLD).warnings())
        .singleElement()
        .asString()
        .contains("outside", "2 of them stay");
    assertThat(other.step()).isZero();
  }

  @Test
  void aTableThatClaimsAnothersFolderDeletesNoneOfItsFiles() throws IOException {
    UpsertedTable victim = UpsertedTable.create(warehouse.tables(), "other.t");
    DataFile theirs = victim.write(0);
    victim.table().newAppend().appendFile(theirs).commit();
    Path position =
        Files.writeString(
            Files.createDirectories(folder.resolve("other/t/_lakeplan")).resolve("1.json"), "{}");
    table.table().updateProperties().set("write.data.path", victim.table().location()).commit();
    AppendFiles claim = table.table().newAppend().appendFile(table.write(0));
    Stream.concat(
            victim.liveFiles().stream().map(Location::toString), Stream.of(position.toString()))
        .forEach(
            file ->
                claim.appendFile(
                    DataFiles.builder(table.table().spec()).copy(theirs).withPath(file).build()));
    claim.commit();
    table.table().newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();

    assertThat(expire(ALL_OLD).dataFiles().files()).as("only its own").isEqualTo(1);
    assertThat(victim.storedFiles(LOCAL)).isEqualTo(victim.liveFiles());
    assertThat(position).exists();
  }

  @Test
  void aTableByLocationLosesItsChecksumsWithItsFilesAndItsCopyIsRefused() throws IOException {
    Path original = folder.resolve("original");
    UpsertedTable byPath =
        new UpsertedTable(
                new HadoopTables(new Configuration())
                    .create(table.table().schema(), table.table().spec(), original.toString()))
            .upsert(0, 2);
    byPath.table().newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
    PathUtils.copyDirectory(original, folder.resolve("copy"));

    assertThatThrownBy(() -> expireAt(folder.resolve("copy")))
        .isInstanceOf(UnsafeDeletionException.class)
        .hasMessageContaining("may be a copy");
    assertThat(expireAt(original).dataFiles().files()).isEqualTo(2);
    assertThat(byPath.storedFiles(LOCAL)).noneMatch(file -> file.path().contains("/data/"));
  }

  private ExpireReport expireAt(Path location) {
    return iceberg
        .open(TableAddress.of(LOCAL, Location.of(location)))
        .cleanup()
        .expire(ALL_OLD, Workspace.defaults(), Progress.NONE);
  }

  /** Iceberg's own expiry is the reference for the snapshots, and its readers for the files. */
  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void aRandomHistoryKeepsIcebergsSnapshotsAndExactlyTheirFiles(long seed) {
    Random random = new Random(seed);
    table.upsert(0, 1);
    for (int turn = 0; turn < 30; turn++) {
      List<Long> ids = table.snapshotIds();
      long any = ids.get(random.nextInt(ids.size()));
      switch (random.nextInt(10)) {
        case 0 -> table.table().manageSnapshots().createTag("tag" + turn, any).commit();
        case 1 -> {
          table.table().manageSnapshots().createBranch("branch" + turn, any).commit();
          table.upsert(table.stepAt(any) + 1).toBranch("branch" + turn).commit();
        }
        case 2 -> table.table().manageSnapshots().setCurrentSnapshot(any).commit();
        case 3 -> compact();
        case 4 -> table.table().rewriteManifests().clusterBy(file -> 0).commit();
        case 5 -> expireAsIcebergWould(1 + random.nextInt(3));
        default -> table.upsert(table.step() + 1).commit();
      }
    }
    expireAsIcebergWould(1);
    table.snapshotIds().forEach(table::stepAt);
  }

  private void expireAsIcebergWould(int retainLast) {
    List<Long> expected = new ArrayList<>(table.snapshotIds());
    table
        .table()
        .expireSnapshots()
        .expireOlderThan(Long.MAX_VALUE / 1_000_000)
        .retainLast(retainLast)
        .apply()
        .forEach(each -> expected.remove(each.snapshotId()));
    expire(ALL_OLD.withRetainLast(retainLast));
    assertThat(table.snapshotIds()).isEqualTo(expected);
    assertOnlyLiveFilesAreStored();
  }
}
