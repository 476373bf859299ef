package dev.lakeplan.paimon;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.paimon.Snapshot;
import org.apache.paimon.manifest.FileEntry;
import org.apache.paimon.manifest.FileKind;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.manifest.ManifestFileMeta;
import org.apache.paimon.manifest.ManifestList;
import org.apache.paimon.operation.FileStoreCommitImpl;
import org.apache.paimon.options.ExpireConfig;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;

/** A table's manifests, by Paimon's own classes. */
final class ListedFiles {
  private ListedFiles() {}

  static List<ManifestFileMeta> manifests(FileStoreTable table) {
    return table
        .store()
        .manifestListFactory()
        .create()
        .readDataManifests(table.snapshotManager().latestSnapshot());
  }

  /** Each bucket's live entries in their order, by the merge that fails on a misplaced DELETE. */
  static Map<String, List<ManifestEntry>> liveByBucket(FileStoreTable table) {
    Map<FileEntry.Identifier, ManifestEntry> merged = new LinkedHashMap<>();
    FileEntry.mergeEntries(
        table.store().manifestFileFactory().create(), manifests(table), merged, 1);
    assertThat(merged.values()).allMatch(entry -> entry.kind() == FileKind.ADD);
    return merged.values().stream()
        .collect(
            Collectors.groupingBy(
                entry -> Arrays.toString(entry.partition().toBytes()) + entry.bucket()));
  }

  static void commitList(FileStoreTable table, List<ManifestFileMeta> manifests) {
    ManifestList lists = table.store().manifestListFactory().create();
    Snapshot latest = table.snapshotManager().latestSnapshot();
    try (FileStoreCommitImpl commit =
        (FileStoreCommitImpl) table.store().newCommit("test", table)) {
      assertThat(
              commit.replaceManifestList(
                  latest,
                  latest.totalRecordCount(),
                  lists.write(manifests),
                  lists.write(List.of())))
          .isTrue();
    }
  }

  static void expire(FileStoreTable table, int kept) {
    table
        .newExpireSnapshots()
        .config(
            ExpireConfig.builder()
                .snapshotRetainMax(kept)
                .snapshotRetainMin(1)
                .snapshotMaxDeletes(10_000)
                .build())
        .expire();
  }

  static void mergeAndExpire(FileStoreTable table) throws Exception {
    try (BatchTableCommit commit = table.newBatchWriteBuilder().newCommit()) {
      commit.compactManifests();
    }
    expire(table, 1);
    assertThat(table.snapshotManager().snapshotCount()).isOne();
  }
}
