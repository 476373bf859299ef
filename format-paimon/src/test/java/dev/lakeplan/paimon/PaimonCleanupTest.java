package dev.lakeplan.paimon;

import static dev.lakeplan.paimon.PaimonFixture.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakeplan.batch.Progress;
import dev.lakeplan.batch.ThreadRunner;
import dev.lakeplan.batch.Workspace;
import dev.lakeplan.cleanup.CleanReport;
import dev.lakeplan.cleanup.CleanRequest;
import dev.lakeplan.cleanup.CleanableTable;
import dev.lakeplan.cleanup.ExpireReport;
import dev.lakeplan.cleanup.ExpireRequest;
import dev.lakeplan.cleanup.SnapshotCount;
import dev.lakeplan.cleanup.UnsafeDeletionException;
import dev.lakeplan.compaction.CompactRequest;
import dev.lakeplan.compaction.Compactor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.paimon.consumer.Consumer;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PaimonCleanupTest {
  private static final ExpireRequest ALL_OLD =
      ExpireRequest.defaults().withOlderThan(Duration.ZERO).withRetainLast(1);
  private static final CleanRequest ANY_AGE =
      CleanRequest.defaults().withOlderThan(Duration.ZERO, true);

  @TempDir private Path folder;
  private PaimonFixture table;

  /** Three appends, and a compaction that replaces their files. */
  private void fill(PaimonFixture created) throws Exception {
    table = created;
    for (int id = 0; id < 3; id++) {
      table.write(row(1, id, "x"));
    }
    Compactor.run(
        table.open().dataFiles(),
        CompactRequest.defaults(),
        new ThreadRunner(Workspace.defaults()),
        Progress.NONE);
  }

  private ExpireReport expire(ExpireRequest request) {
    return table.open().cleanup().expire(request, Workspace.defaults(), Progress.NONE);
  }

  private CleanReport clean(CleanRequest request) {
    return table.open().cleanup().clean(request, Workspace.defaults(), Progress.NONE);
  }

  private Set<String> files() throws IOException {
    try (Stream<Path> all = Files.walk(table.folder)) {
      return all.filter(Files::isRegularFile)
          .map(file -> table.folder.relativize(file).toString())
          .collect(Collectors.toSet());
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "changelog-producer=none",
        "changelog-producer=input",
        "deletion-vectors.enabled=true"
      })
  void expiryLeavesWhatPaimonsOwnDoesAndADryRunChangesNothing(String option) throws Exception {
    fill(PaimonFixture.keyed(folder, "bucket=1", "write-only=true", option));
    Set<String> before = files();
    assertThat(expire(ExpireRequest.defaults()).expiredSnapshots()).isZero();
    assertThat(table.open().cleanup().snapshots(ALL_OLD))
        .isEqualTo(new SnapshotCount(4, 3, Duration.ZERO));

    ExpireReport rehearsed = expire(ALL_OLD.withDryRun());
    assertThat(files()).isEqualTo(before);

    assertThat(expire(ALL_OLD))
        .usingRecursiveComparison()
        .ignoringFields("dryRun")
        .isEqualTo(rehearsed);
    before.removeAll(files());
    assertThat(rehearsed.deleted().files()).isEqualTo(before.size());
    assertThat(files()).filteredOn(file -> file.contains("/data-")).hasSize(1);
    assertThat(table.rows()).containsExactly("1/0/x", "1/1/x", "1/2/x");
    assertThat(clean(ANY_AGE).deleted().files()).isZero();
  }

  @Test
  void aBranchKeepsItsFilesThoughItsTagIsGone() throws Exception {
    fill(PaimonFixture.append(folder));
    table.table().createTag("start", 2);
    table.table().createBranch("side", "start");
    Files.delete(table.folder.resolve("tag/tag-start"));

    assertThat(expire(ALL_OLD).dataFiles().files()).isEqualTo(1);
    assertThat(clean(ANY_AGE).deleted().files()).isZero();
    assertThat(PaimonFixture.rowsOf(table.table().switchToBranch("side")))
        .containsExactly("1/0/x", "1/1/x");
  }

  @Test
  void aChangelogThatOutlivesItsSnapshotStaysReadable() throws Exception {
    fill(
        PaimonFixture.keyed(
            folder,
            "bucket=1",
            "write-only=true",
            "changelog-producer=input",
            "changelog.time-retained=7d"));

    assertThat(expire(ALL_OLD.withDryRun()).expiredSnapshots()).isEqualTo(3);
    assertThat(files()).noneMatch(file -> file.startsWith("changelog/"));
    assertThat(expire(ALL_OLD).expiredSnapshots()).isEqualTo(3);
    clean(ANY_AGE);
    assertThat(files())
        .contains("changelog/changelog-1")
        .filteredOn(file -> file.contains("bucket-0/changelog-"))
        .hasSize(3);
  }

  @Test
  void filesAtExternalPathsStay() throws Exception {
    Path external = folder.resolve("external");
    table =
        PaimonFixture.append(
            folder,
            "data-file.external-paths=" + external.toUri(),
            "data-file.external-paths.strategy=round-robin");
    table.write(row(1, 1, "x"));
    try (BatchTableCommit commit = table.table().newBatchWriteBuilder().newCommit()) {
      commit.truncateTable();
    }

    assertThat(expire(ALL_OLD).warnings()).singleElement().asString().contains("external paths");
    assertThat(external.resolve("day=1/bucket-0")).isNotEmptyDirectory();
  }

  @Test
  void consumersAndRunningJobsKeepTheirSnapshots() throws Exception {
    fill(PaimonFixture.append(folder));
    table.table().consumerManager().resetConsumer("etl", new Consumer(3));
    assertThat(expire(ALL_OLD).retainedSnapshots()).isEqualTo(2);

    table.table().consumerManager().deleteConsumer("etl");
    CleanableTable.Hold hold = table.open().hold();
    table.write(row(1, 3, "x"));
    assertThat(hold.during(() -> expire(ALL_OLD)).retainedSnapshots()).isEqualTo(2);
    assertThat(expire(ALL_OLD).retainedSnapshots()).isEqualTo(1);
  }

  @Test
  void aConsumerBeforeAnOverwriteKeepsTheFilesThatItRemoved() throws Exception {
    fill(PaimonFixture.append(folder));
    List<String> rows = table.rows();
    try (BatchTableCommit commit = table.table().newBatchWriteBuilder().newCommit()) {
      commit.truncateTable();
    }
    table.table().consumerManager().resetConsumer("etl", new Consumer(5));

    assertThat(expire(ALL_OLD).retainedSnapshots()).isEqualTo(2);
    assertThat(PaimonFixture.rowsOf(table.table().copy(Map.of("scan.snapshot-id", "4"))))
        .isEqualTo(rows);
  }

  @Test
  void cleanUpDeletesOldStraysAndStopsAtAMissingManifestOrAnInnerTable() throws Exception {
    fill(PaimonFixture.append(folder));
    Set<String> live = files();
    for (String stray :
        List.of(
            "day=1/bucket-0/data-1.parquet",
            "manifest/manifest-1",
            "manifest/.lakeplan-pending-1",
            "snapshot/.snapshot-9.1.tmp")) {
      Files.writeString(table.folder.resolve(stray), "stray");
    }
    assertThat(clean(CleanRequest.defaults()).tooRecent()).isEqualTo(4);

    Path list =
        table.folder.resolve(
            "manifest/" + table.table().snapshotManager().latestSnapshot().deltaManifestList());
    Path hidden = Files.move(list, folder.resolve("hidden"));
    assertThatThrownBy(() -> clean(ANY_AGE)).isInstanceOf(UnsafeDeletionException.class);
    assertThatThrownBy(() -> expire(ALL_OLD)).isInstanceOf(UnsafeDeletionException.class);
    Files.move(hidden, list);

    assertThat(clean(ANY_AGE).deleted().files()).isEqualTo(4);
    assertThat(files()).isEqualTo(live);

    Files.writeString(
        Files.createDirectories(table.folder.resolve("inner/schema")).resolve("schema-0"), "{}");
    assertThatThrownBy(() -> clean(ANY_AGE)).hasMessageContaining("another table");
  }
}
