package dev.lakeplan.benchmarks;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.paimon.data.BinaryArray;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.serializer.InternalRowSerializer;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.io.CompactIncrement;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.DataIncrement;
import org.apache.paimon.manifest.FileSource;
import org.apache.paimon.schema.FileSystemSchemaManager;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaManager;
import org.apache.paimon.stats.SimpleStats;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.table.sink.StreamTableCommit;
import org.apache.paimon.types.DataTypes;

/**
 * An append table that Paimon commits, of files that do not exist. It is partitioned by day, with
 * 16 buckets, and each commit is spread over all days.
 */
final class SyntheticPaimonTable {
  static final int BUCKETS = 16;
  private static final int DAYS = 125;

  private SyntheticPaimonTable() {}

  /**
   * Builds the table, or what an earlier run left of it. Paimon merges manifests only if told to.
   */
  static FileStoreTable in(Path folder, Shape shape, boolean mergesManifests) throws Exception {
    org.apache.paimon.fs.Path path = new org.apache.paimon.fs.Path(folder.toString());
    SchemaManager schemas = new FileSystemSchemaManager(LocalFileIO.create(), path);
    if (schemas.latest().isEmpty()) {
      Schema.Builder schema =
          Schema.newBuilder().column("day", DataTypes.INT()).partitionKeys("day");
      IntStream.range(1, shape.columns())
          .forEach(column -> schema.column("c" + column, DataTypes.BIGINT()));
      schemas.createTable(schema.option("bucket", "" + BUCKETS).option("bucket-key", "c1").build());
    }
    FileStoreTable table = FileStoreTableFactory.create(LocalFileIO.create(), path);
    Map<String, String> options = new HashMap<>(Map.of("write-only", "true"));
    if (!mergesManifests) {
      options.putAll(
          Map.of(
              "manifest.merge-min-count",
              "1000000",
              "manifest.target-file-size",
              "1tb",
              "manifest.full-compaction-threshold-size",
              "1tb"));
    }
    try (StreamTableCommit commit = table.copy(options).newStreamWriteBuilder().newCommit()) {
      for (long id = table.latestSnapshot().map(latest -> latest.id()).orElse(0L);
          id < shape.commits();
          id++) {
        commit.commit(id, files(table, id, shape));
      }
    }
    return table;
  }

  private static List<CommitMessage> files(FileStoreTable table, long commit, Shape shape) {
    SplittableRandom random = new SplittableRandom(commit);
    InternalRowSerializer rows = new InternalRowSerializer(table.rowType());
    BinaryArray noNulls =
        BinaryArray.fromLongArray(Collections.nCopies(shape.columns(), 0L).toArray(Long[]::new));
    List<CommitMessage> messages = new ArrayList<>();
    for (int i = 0; i < shape.filesPerManifest(); i++) {
      int day = i / BUCKETS % DAYS;
      GenericRow lower = new GenericRow(shape.columns());
      GenericRow upper = new GenericRow(shape.columns());
      lower.setField(0, day);
      upper.setField(0, day);
      for (int column = 1; column < shape.columns(); column++) {
        long least = random.nextLong(1_000_000_000);
        lower.setField(column, least);
        upper.setField(column, least + random.nextLong(1_000_000));
      }
      SimpleStats stats =
          new SimpleStats(rows.toBinaryRow(lower).copy(), rows.toBinaryRow(upper).copy(), noNulls);
      String name = "data-" + new UUID(random.nextLong(), random.nextLong()) + "-0.parquet";
      DataFileMeta file =
          DataFileMeta.forAppend(
              name,
              1 << 20,
              1_000,
              stats,
              commit * 1_000,
              commit * 1_000 + 999,
              0,
              List.of(),
              null,
              FileSource.APPEND,
              null,
              null,
              null,
              null);
      messages.add(
          new CommitMessageImpl(
              BinaryRow.singleColumn(day),
              i % BUCKETS,
              BUCKETS,
              new DataIncrement(List.of(file), List.of(), List.of()),
              CompactIncrement.emptyIncrement()));
    }
    return messages;
  }
}
