package dev.lakeplan.paimon;

import static org.assertj.core.api.Assertions.assertThatCode;

import dev.lakeplan.batch.BatchRunner;
import dev.lakeplan.batch.Progress;
import dev.lakeplan.batch.SubTask;
import dev.lakeplan.batch.ThreadRunner;
import dev.lakeplan.batch.Workspace;
import dev.lakeplan.compaction.CompactReport;
import dev.lakeplan.compaction.CompactRequest;
import dev.lakeplan.compaction.Compactor;
import dev.lakeplan.compaction.spi.CompactableTable;
import dev.lakeplan.compaction.spi.CompactionSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.paimon.Snapshot;
import org.apache.paimon.deletionvectors.BitmapDeletionVector;
import org.apache.paimon.deletionvectors.DeletionVector;
import org.apache.paimon.deletionvectors.append.BaseAppendDeleteFileMaintainer;
import org.apache.paimon.index.IndexFileHandler;
import org.apache.paimon.index.IndexFileMeta;
import org.apache.paimon.io.CompactIncrement;
import org.apache.paimon.io.DataIncrement;
import org.apache.paimon.manifest.FileKind;
import org.apache.paimon.manifest.IndexManifestEntry;
import org.apache.paimon.manifest.ManifestEntry;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.CommitMessageImpl;

/** Ways to run a compaction, and to look at what it left. */
final class Compactions {
  interface Action {
    void run() throws Exception;
  }

  private Compactions() {}

  static CompactReport compact(PaimonFixture paimon) {
    return compact(paimon, CompactRequest.defaults().withParallelism(2));
  }

  static CompactReport compact(PaimonFixture paimon, CompactRequest request) {
    return Compactor.run(
        paimon.open().dataFiles(), request, new ThreadRunner(Workspace.defaults()), Progress.NONE);
  }

  /** Acts once the sub-tasks have ended, and before the commit. */
  static CompactReport compactAround(PaimonFixture paimon, Action meanwhile) {
    BatchRunner runner =
        (job, parallelism, done) -> {
          List<String> reports = new ThreadRunner(Workspace.defaults()).run(job, parallelism, done);
          assertThatCode(meanwhile::run).doesNotThrowAnyException();
          return reports;
        };
    return Compactor.run(
        paimon.open().dataFiles(),
        CompactRequest.defaults().withParallelism(2),
        runner,
        Progress.NONE);
  }

  /** One sub-task's work, not yet committed. */
  record Prepared(CompactionSpec spec, List<String> committables) {
    static Prepared on(PaimonFixture paimon) {
      CompactableTable table = paimon.open().dataFiles();
      CompactionSpec spec =
          new CompactionSpec(
              "0123456789abcdef",
              table.name(),
              table.pin().orElseThrow(),
              true,
              List.of(),
              table.targetFileBytes(),
              false);
      try (CompactableTable.Work work =
          table.start(spec, new SubTask(0, 1, Workspace.defaults(), files -> {}))) {
        work.scan(bucket -> true).forEach(work::compact);
        return new Prepared(spec, List.of(work.finish()));
      }
    }

    long commitTo(PaimonTable table) {
      return table.dataFiles().commit(spec, committables).snapshotId();
    }
  }

  static long latestId(PaimonFixture paimon) throws Exception {
    return paimon.table().latestSnapshot().orElseThrow().id();
  }

  static List<ManifestEntry> liveFiles(PaimonFixture paimon) throws Exception {
    return paimon.table().store().newScan().plan().files();
  }

  /** The data, changelog and index files on disk. */
  static Set<String> storedFiles(PaimonFixture paimon) throws IOException {
    try (Stream<Path> files = Files.walk(paimon.folder)) {
      return files
          .map(file -> file.getFileName().toString())
          .filter(name -> name.matches("(data|changelog|index)-(?!manifest).*"))
          .collect(Collectors.toSet());
    }
  }

  /** Deletes a row of an append table's file by its position, as Spark's DELETE does. */
  static void deleteRow(FileStoreTable table, ManifestEntry file, int position) throws Exception {
    IndexFileHandler index = table.store().newIndexFileHandler();
    Snapshot latest = table.latestSnapshot().orElseThrow();
    BaseAppendDeleteFileMaintainer vectors =
        table.bucketMode() == BucketMode.BUCKET_UNAWARE
            ? BaseAppendDeleteFileMaintainer.forUnawareAppend(index, latest, file.partition())
            : BaseAppendDeleteFileMaintainer.forBucketedAppend(
                index, latest, file.partition(), file.bucket());
    DeletionVector vector = new BitmapDeletionVector();
    vector.delete(position);
    vectors.notifyNewDeletionVector(file.fileName(), vector);
    Map<Boolean, List<IndexFileMeta>> added =
        vectors.persist().stream()
            .collect(
                Collectors.partitioningBy(
                    entry -> entry.kind() == FileKind.ADD,
                    Collectors.mapping(IndexManifestEntry::indexFile, Collectors.toList())));
    try (BatchTableCommit commit = table.newBatchWriteBuilder().newCommit()) {
      commit.commit(
          List.of(
              new CommitMessageImpl(
                  file.partition(),
                  file.bucket(),
                  file.totalBuckets(),
                  new DataIncrement(
                      List.of(), List.of(), List.of(), added.get(true), added.get(false)),
                  CompactIncrement.emptyIncrement())));
    }
  }
}
