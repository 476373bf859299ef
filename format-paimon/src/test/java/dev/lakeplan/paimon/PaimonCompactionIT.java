package dev.lakeplan.paimon;

import static dev.lakeplan.paimon.Compactions.compact;
import static dev.lakeplan.paimon.Compactions.latestId;
import static dev.lakeplan.paimon.Compactions.liveFiles;
import static dev.lakeplan.paimon.PaimonFixture.deletion;
import static dev.lakeplan.paimon.PaimonFixture.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeplan.compaction.CompactRequest;
import dev.lakeplan.compaction.spi.Tally;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.ToIntFunction;
import java.util.stream.LongStream;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.ScanMode;
import org.apache.paimon.table.source.Split;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowKind;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class PaimonCompactionIT {
  @TempDir private Path folder;

  private static String[] options(String text) {
    return text.split(" ", -1);
  }

  /** Writes random batches, and keeps the rows that the table should have. */
  private static final class Model {
    final PaimonFixture paimon;
    final Random random;
    final Map<String, String> rows = new TreeMap<>();
    long batches;

    Model(PaimonFixture paimon, long seed) {
      this.paimon = paimon;
      this.random = new Random(seed);
    }

    void write(int count) throws Exception {
      boolean keyed = !paimon.table().primaryKeys().isEmpty();
      for (int left = count; left > 0; left--) {
        List<InternalRow> batch = new ArrayList<>();
        String name = "n" + batches++;
        for (int i = 0; i < 12; i++) {
          int day = random.nextInt(2);
          long id = keyed ? random.nextInt(16) : batches * 100 + i;
          if (keyed && random.nextInt(4) == 0) {
            batch.add(deletion(day, id));
            rows.remove(day + "/" + id);
          } else {
            batch.add(row(day, id, name));
            rows.put(day + "/" + id, name);
          }
        }
        if (paimon.table().bucketMode() == BucketMode.HASH_DYNAMIC) {
          writeToBuckets(paimon, batch, each -> (int) (each.getLong(1) % 2));
        } else {
          paimon.write(batch);
        }
      }
    }

    List<String> expected() {
      return rows.entrySet().stream()
          .map(each -> each.getKey() + "/" + each.getValue())
          .sorted()
          .toList();
    }
  }

  private static void writeToBuckets(
      PaimonFixture paimon, List<InternalRow> rows, ToIntFunction<InternalRow> bucket)
      throws Exception {
    BatchWriteBuilder builder = paimon.table().newBatchWriteBuilder();
    try (BatchTableWrite write = builder.newWrite();
        BatchTableCommit commit = builder.newCommit()) {
      for (InternalRow row : rows) {
        write.write(row, bucket.applyAsInt(row));
      }
      commit.commit(write.prepareCommit());
    }
  }

  private static void alter(PaimonFixture paimon, SchemaChange... changes) throws Exception {
    paimon.table().schemaManager().commitChanges(changes);
  }

  @ParameterizedTest
  @CsvSource({
    "true, 1, bucket=3 write-only=true",
    "true, 5, bucket=3 write-only=true file.format=orc changelog-producer=input",
    "true, 2, bucket=-1 write-only=true file.format=avro",
    "true, 3, bucket=2 deletion-vectors.enabled=true",
    "true, 2, bucket=2 deletion-vectors.enabled=true compaction.small-file-ratio=0.0000001 index-file-in-data-file-dir=true",
    "true, 4, bucket=2 write-only=true write.sequence-number-init-mode=snapshot manifest.delete-file-drop-stats=true",
    "false, 1, bucket=-1 file-index.bloom-filter.columns=name file-index.in-manifest-threshold=1b",
    "false, 7, bucket=3 bucket-key=id write-only=true"
  })
  void rowsAndTagsReadTheSameAndPaimonCarriesOn(boolean keyed, int parallelism, String options)
      throws Exception {
    PaimonFixture paimon =
        keyed
            ? PaimonFixture.keyed(folder, options(options))
            : PaimonFixture.append(folder, options(options));
    Model model = new Model(paimon, options.hashCode());
    model.write(4);
    paimon.table().createTag("before");
    List<String> tagged = model.expected();
    CompactRequest request = CompactRequest.defaults().withParallelism(parallelism);
    long before = latestId(paimon);

    assertThat(compact(paimon, request).snapshotId()).isEqualTo(before + 1);

    assertThat(paimon.rows()).isEqualTo(tagged);
    assertThat(liveFiles(paimon).stream().mapToLong(file -> file.file().rowCount()).sum())
        .isEqualTo(tagged.size());
    assertThat(paimon.table().snapshot(before + 1).totalRecordCount()).isEqualTo(tagged.size());
    assertThat(compact(paimon, request.withDryRun()).compacted()).isEqualTo(Tally.NONE);

    alter(
        paimon,
        SchemaChange.setOption("write-only", "false"),
        SchemaChange.setOption("manifest.merge-min-count", "2"),
        SchemaChange.setOption("snapshot.num-retained.min", "1"),
        SchemaChange.setOption("snapshot.num-retained.max", "2"));
    model.write(5);
    assertThat(paimon.table().snapshotManager().earliestSnapshotId()).isGreaterThan(before + 1);
    assertThat(paimon.rows()).isEqualTo(model.expected());
    assertThat(PaimonFixture.rowsOf(paimon.table().copy(Map.of("scan.tag-name", "before"))))
        .isEqualTo(tagged);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "changelog-producer=input",
        "changelog-producer=lookup",
        "changelog-producer=full-compaction",
        "changelog-producer=lookup deletion-vectors.enabled=true"
      })
  void theChangelogReplaysToTheRowsWithNoChangeLostOrDoubled(String producer) throws Exception {
    PaimonFixture paimon =
        PaimonFixture.keyed(
            folder, options("bucket=2 write-only=true file.format=avro " + producer));
    Model model = new Model(paimon, 7);
    for (int round = 0; round < 3; round++) {
      model.write(1 + round);
      compact(paimon);
      assertThat(paimon.rows()).isEqualTo(model.expected());
    }

    boolean input = producer.endsWith("input");
    Map<String, String> replayed = new TreeMap<>();
    List<RowKind> kinds = new ArrayList<>();
    ReadBuilder read = paimon.table().newReadBuilder();
    for (long id = 1; id <= latestId(paimon); id++) {
      List<Split> splits =
          paimon
              .table()
              .newSnapshotReader()
              .withSnapshot(id)
              .withMode(ScanMode.CHANGELOG)
              .read()
              .splits();
      try (RecordReader<InternalRow> reader = read.newRead().createReader(splits)) {
        reader.forEachRemaining(
            change -> {
              String key = change.getInt(0) + "/" + change.getLong(1);
              kinds.add(change.getRowKind());
              String old =
                  change.getRowKind().isAdd()
                      ? replayed.put(key, change.getString(2).toString())
                      : replayed.remove(key);
              if (!input) {
                assertThat(old)
                    .isEqualTo(change.getRowKind().isAdd() ? null : change.getString(2).toString());
              }
            });
      }
    }
    assertThat(replayed).isEqualTo(model.rows);
    if (input) {
      assertThat(kinds).hasSize(6 * 12);
    }
  }

  @Test
  void whereTwoWritersGaveAKeyOneSequenceNumberTheRowThatReadersSawWins() throws Exception {
    PaimonFixture paimon =
        PaimonFixture.keyed(folder, "bucket=1", "write-only=true", "file.format=avro");
    Random random = new Random(11);
    List<List<CommitMessage>> commits = new ArrayList<>();
    for (int writer = 0; writer < 4; writer++) {
      try (BatchTableWrite write = paimon.table().newBatchWriteBuilder().newWrite()) {
        for (int day = 0; day < 24; day++) {
          write.write(row(day, 5, "writer " + writer));
          for (int more = random.nextInt(3); more > 0; more--) {
            write.write(row(day, 4 + 2L * random.nextInt(2), "writer " + writer));
          }
        }
        commits.add(write.prepareCommit());
      }
    }
    Collections.shuffle(commits, random);
    for (List<CommitMessage> messages : commits) {
      try (BatchTableCommit commit = paimon.table().newBatchWriteBuilder().newCommit()) {
        commit.commit(messages);
      }
    }
    List<String> before = paimon.rows();

    assertThat(compact(paimon).compacted().addedFiles()).isEqualTo(24);

    assertThat(paimon.rows()).isEqualTo(before);
  }

  @Test
  void anOrderedBucketKeepsItsOrderAroundALargeFile() throws Exception {
    PaimonFixture paimon =
        PaimonFixture.append(
            folder, "bucket=1", "bucket-key=id", "write-only=true", "file.format=avro");
    Random random = new Random(3);
    long next = 0;
    for (int size : List.of(1, 1, 900, 1, 1)) {
      paimon.write(
          LongStream.range(next, next + size)
              .mapToObj(id -> row(1, id, Long.toHexString(random.nextLong())))
              .toList());
      next += size;
    }

    assertThat(compact(paimon, CompactRequest.defaults().withTargetFileBytes(4096)).compacted())
        .extracting(Tally::removedFiles, Tally::addedFiles)
        .containsExactly(4L, 2L);

    List<Long> ids = new ArrayList<>();
    ReadBuilder read = paimon.table().newReadBuilder();
    try (RecordReader<InternalRow> reader = read.newRead().createReader(read.newScan().plan())) {
      reader.forEachRemaining(row -> ids.add(row.getLong(1)));
    }
    assertThat(ids).hasSize(904).isSorted();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void filesOfOlderSchemasAndBucketCountsKeepTheirRowsAndBuckets(boolean keyed) throws Exception {
    String[] options = options("bucket=2 bucket-key=id write-only=true");
    PaimonFixture paimon =
        keyed ? PaimonFixture.keyed(folder, options) : PaimonFixture.append(folder, options);
    Model model = new Model(paimon, 5);
    model.write(2);
    alter(
        paimon,
        SchemaChange.dropColumn("name"),
        SchemaChange.addColumn("name", DataTypes.STRING()));
    model.write(2);
    alter(
        paimon, SchemaChange.renameColumn("name", "label"), SchemaChange.setOption("bucket", "3"));
    paimon.write(row(7, 1, "x"));
    paimon.write(row(7, 1, "y"));
    List<String> before = paimon.rows();

    assertThat(compact(paimon).compacted().buckets()).isEqualTo(5);

    assertThat(paimon.rows()).isEqualTo(before).anyMatch(row -> row.endsWith("null"));
    assertThat(liveFiles(paimon))
        .allMatch(file -> file.totalBuckets() == (file.partition().getInt(0) == 7 ? 3 : 2));
  }

  @Test
  void aKeyThatMovedToAnotherPartitionStaysMoved() throws Exception {
    PaimonFixture paimon =
        new PaimonFixture(
            folder, PaimonFixture.schema("bucket=-1", "write-only=true").primaryKey("id").build());
    writeToBuckets(paimon, List.of(row(1, 1, "a"), row(1, 2, "a")), row -> 0);
    writeToBuckets(paimon, List.of(deletion(1, 1), row(2, 1, "b")), row -> 0);

    assertThat(compact(paimon).compacted().deletedRows()).isEqualTo(2);

    assertThat(paimon.rows()).containsExactly("1/2/a", "2/1/b");
  }

  @Test
  void noRowIsLostBesideAWriterThatKeepsCommitting() throws Exception {
    PaimonFixture paimon =
        PaimonFixture.keyed(folder, "bucket=2", "write-only=true", "file.format=avro");
    Model model = new Model(paimon, 9);
    model.write(2);
    AtomicBoolean done = new AtomicBoolean();
    FutureTask<Long> writer =
        new FutureTask<>(
            () -> {
              while (!done.get()) {
                model.write(1);
              }
              return model.batches;
            });
    new Thread(writer).start();
    try {
      for (int commits = 0; commits < 3 && !writer.isDone(); ) {
        commits += compact(paimon).snapshotId() == null ? 0 : 1;
      }
    } finally {
      done.set(true);
    }

    assertThat(writer.get() + 3).isEqualTo(latestId(paimon));
    assertThat(paimon.rows()).isEqualTo(model.expected());
  }
}
