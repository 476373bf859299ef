package dev.lakeplan.paimon;

import static dev.lakeplan.paimon.PaimonFixture.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeplan.lookahead.SnapshotStream;
import dev.lakeplan.lookahead.Start;
import dev.lakeplan.lookahead.spi.FileSummary;
import dev.lakeplan.lookahead.spi.FollowException;
import dev.lakeplan.planner.Filter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.source.StreamTableScan;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Paimon's stream scan is the oracle. */
@Tag("slow")
class TailAgreementIT extends TailTestBase {
  private static final Map<String, String> FROM_FIRST =
      Map.of("scan.mode", "from-snapshot", "scan.snapshot-id", "1");

  @ParameterizedTest
  @ValueSource(
      strings = {
        "append",
        "append bucket=2 bucket-key=id",
        "keyed bucket=2",
        "keyed bucket=-2",
        "keyed bucket=2 deletion-vectors.enabled=true",
        "keyed bucket=2 deletion-vectors.enabled=true changelog-producer=lookup",
        "keyed bucket=2 changelog-producer=input",
        "keyed bucket=2 changelog-producer=lookup",
        "keyed bucket=2 changelog-producer=full-compaction",
        "keyed bucket=2 merge-engine=first-row changelog-producer=lookup"
      })
  void deliversTheFilesOfPaimonsStreamScan(String kind) throws Exception {
    String[] options = kind.replaceFirst("\\w+", "file.format=avro").split(" ", -1);
    PaimonFixture paimon =
        kind.startsWith("append")
            ? PaimonFixture.append(warehouse, options)
            : PaimonFixture.keyed(warehouse, options);
    boolean compacts = kind.contains("bucket=2");
    paimon.write(IntStream.range(0, 400).mapToObj(id -> row(id % 3, id, "first " + id)).toList());
    if (compacts) {
      compact(paimon.table());
    }
    paimon.table().createTag("early");
    paimon.write(row(1, 1, "second"), row(2, 1_000, "second"));
    overwrite(paimon.table(), row(0, 7, "over"));
    paimon.catalog.alterTable(
        Identifier.create("db", "t"), SchemaChange.renameColumn("name", "label"), false);
    append(paimon.table().copy(Map.of("write-only", "true")), 2);

    FileStoreTable table = paimon.table();
    PredicateBuilder where = new PredicateBuilder(table.rowType());
    Map<Filter, List<Predicate>> filters =
        Map.of(
            ALL,
            List.of(),
            Filter.parse("day = 1"),
            List.of(where.equal(0, 1)),
            Filter.parse("id = 1000"),
            List.of(where.equal(1, 1_000L)),
            Filter.parse("label = 'second'"),
            List.of(where.equal(2, BinaryString.fromString("second"))));
    for (Map.Entry<Filter, List<Predicate>> filter : filters.entrySet()) {
      try (SnapshotStream<FileSummary> stream = open(EARLIEST, "main", filter.getKey())) {
        assertThat(files(stream)).isEqualTo(files(scanFromFirst(table, filter.getValue())));
      }
    }
    assertThat(read(EARLIEST)).isNotEmpty();

    StreamTableScan oracle = table.newStreamScan();
    try (SnapshotStream<FileSummary> stream = open(LATEST.withStart(Start.At.LATEST_FULL))) {
      List<String> state = files(stream);
      assertThat(state).isNotEmpty().isEqualTo(files(oracle));
      assertThat(state.stream().anyMatch(file -> file.contains("@")))
          .isEqualTo(kind.contains("deletion-vectors"));
      paimon.write(row(1, 2_000, "third"));
      if (compacts) {
        compact(table);
      }
      assertThat(files(stream)).isNotEmpty().isEqualTo(files(oracle));
    }
  }

  private static StreamTableScan scanFromFirst(FileStoreTable table, List<Predicate> filter) {
    StreamTableScan scan = table.newReadBuilder().withFilter(filter).newStreamScan();
    scan.restore(1L);
    return scan;
  }

  private void compact(FileStoreTable table) throws Exception {
    BatchWriteBuilder builder = table.newBatchWriteBuilder();
    try (IOManager spills = IOManager.create(warehouse.resolve("spill").toString());
        BatchTableWrite write = builder.newWrite();
        BatchTableCommit commit = builder.newCommit()) {
      write.withIOManager(spills);
      for (BinaryRow partition : table.newSnapshotReader().partitions()) {
        write.compact(partition, 0, true);
        write.compact(partition, 1, true);
      }
      commit.commit(write.prepareCommit());
    }
  }

  private void overwrite(FileStoreTable table, InternalRow row) throws Exception {
    BatchWriteBuilder builder = table.newBatchWriteBuilder().withOverwrite(Map.of("day", "0"));
    try (IOManager spills = IOManager.create(warehouse.resolve("spill").toString());
        BatchTableWrite write = builder.newWrite();
        BatchTableCommit commit = builder.newCommit()) {
      write.withIOManager(spills).write(row);
      commit.commit(write.prepareCommit());
    }
  }

  @Test
  void changelogsThatOutliveTheirSnapshotsAreDelivered() throws Exception {
    PaimonFixture paimon =
        PaimonFixture.keyed(
            warehouse,
            "file.format=avro",
            "bucket=1",
            "changelog-producer=input",
            "snapshot.num-retained.min=1",
            "snapshot.num-retained.max=1",
            "changelog.num-retained.min=20",
            "changelog.num-retained.max=20");
    append(paimon.table(), 4);
    assertThat(folder().resolve("snapshot/snapshot-1")).doesNotExist();
    try (SnapshotStream<FileSummary> stream = open(EARLIEST)) {
      assertThat(files(stream))
          .hasSize(4)
          .isEqualTo(files(paimon.table().copyWithoutTimeTravel(FROM_FIRST).newStreamScan()));
    }
  }

  @Test
  void commitsFromBeforeTheChangelogProducerAreNotLost() throws Exception {
    PaimonFixture paimon = PaimonFixture.keyed(warehouse, "file.format=avro", "bucket=1");
    append(paimon.table(), 1);
    paimon
        .table()
        .schemaManager()
        .commitChanges(SchemaChange.setOption("changelog-producer", "input"));
    append(paimon.table(), 1);
    try (SnapshotStream<FileSummary> stream = open(EARLIEST)) {
      assertThat(files(stream))
          .satisfiesExactly(
              first -> assertThat(first).contains("/data-"),
              second -> assertThat(second).contains("/changelog-"));
    }
  }

  @Test
  void aCommitOfManyFilesIsDeliveredWhole() throws Exception {
    PaimonFixture paimon = appended(0, "manifest.target-file-size=1kb");
    paimon.write(IntStream.range(0, 1_100).mapToObj(day -> row(day, day, "a")).toList());
    try (SnapshotStream<FileSummary> stream = open(EARLIEST)) {
      assertThat(files(stream))
          .hasSize(1_100)
          .isEqualTo(files(scanFromFirst(paimon.table(), List.of())));
    }
  }

  @Test
  void besideAWriterThatExpiresAndThroughFaultsEveryCommitArrivesInOrder() throws Exception {
    int count = 60;
    FileStoreTable table =
        appended(0, "snapshot.num-retained.min=1", "snapshot.num-retained.max=1").table();
    read(EARLIEST.withConsumer(consumer()));
    ExecutorService thread = Executors.newSingleThreadExecutor();
    Future<?> writer =
        thread.submit(
            () -> {
              append(table, count);
              return count;
            });
    thread.shutdown();
    Random faults = new Random(9);
    failing = call -> faults.nextInt(40) == 0;
    List<Long> taken = new ArrayList<>();
    int restarts = 0;
    while (!taken.contains((long) count)) {
      if (writer.isDone()) {
        writer.get();
      }
      try (SnapshotStream<FileSummary> stream = open(EARLIEST.withConsumer(consumer()))) {
        for (int i = 0; i < 10; i++) {
          stream.next(Duration.ofMillis(50), event -> taken.add(event.commit().snapshotId()));
        }
      } catch (FollowException e) {
        assertThat(e.reason()).as(e.getMessage()).isEqualTo(FollowException.Reason.UNREACHABLE);
        restarts++;
      }
    }
    writer.get();
    assertThat(restarts).isPositive();
    assertThat(taken).isSorted();
    assertThat(new HashSet<>(taken)).hasSize(count);
    assertThat(folder().resolve("snapshot/snapshot-1")).doesNotExist();
  }
}
