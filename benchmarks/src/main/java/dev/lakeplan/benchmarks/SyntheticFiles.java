package dev.lakeplan.benchmarks;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Makes up data files with the metrics that real ones have. No rows are written. */
final class SyntheticFiles {
  static final int FIRST_DAY = 19_000;
  static final long MICROS_PER_DAY = 86_400_000_000L;
  static final int BUCKETS = 16;
  static final long USERS = 100_000_000;

  /** Each file owns this many values of the rising column, event_id. */
  static final long EVENTS_PER_FILE = 1_000_000;

  /** The width of a file's range of scores, which lies anywhere in [0, 1). */
  static final double SCORE_WIDTH = 0.0005;

  private static final List<Type> OTHER_TYPES =
      List.of(
          Types.LongType.get(),
          Types.StringType.get(),
          Types.DoubleType.get(),
          Types.TimestampType.withZone());

  private final Table table;
  private final Shape shape;

  SyntheticFiles(Table table, Shape shape) {
    this.table = table;
    this.shape = shape;
  }

  static PartitionSpec spec(Schema schema) {
    return PartitionSpec.builderFor(schema).day("ts").bucket("user_id", BUCKETS).build();
  }

  static Schema schema(int columns) {
    List<Types.NestedField> fields = new ArrayList<>();
    fields.add(Types.NestedField.required(1, "ts", Types.TimestampType.withZone()));
    fields.add(Types.NestedField.required(2, "user_id", Types.LongType.get()));
    fields.add(Types.NestedField.required(3, "event_id", Types.LongType.get()));
    fields.add(Types.NestedField.optional(4, "score", Types.DoubleType.get()));
    for (int id = 5; id <= columns; id++) {
      fields.add(
          Types.NestedField.optional(id, "c" + id, OTHER_TYPES.get((id - 1) % OTHER_TYPES.size())));
    }
    return new Schema(fields);
  }

  /** The files of one day. They are the same on every call. */
  List<DataFile> day(int day) {
    SplittableRandom random = new SplittableRandom(day);
    PartitionData template = new PartitionData(table.spec().partitionType());
    List<DataFile> files = new ArrayList<>();
    for (int i = 0; i < shape.filesPerManifest(); i++) {
      long number = (long) day * shape.filesPerManifest() + i;
      PartitionData partition = template.copy();
      partition.set(0, FIRST_DAY + day);
      partition.set(1, (int) (number % BUCKETS));
      String name =
          "%05d-%d-%s-0-00001.parquet"
              .formatted(i, day, new UUID(random.nextLong(), random.nextLong()));
      long size = random.nextLong(32 << 20, 256 << 20);
      files.add(
          DataFiles.builder(table.spec())
              .withPath(
                  table.location()
                      + "/data/"
                      + table.spec().partitionToPath(partition)
                      + "/"
                      + name)
              .withPartition(partition)
              .withFileSizeInBytes(size)
              .withSplitOffsets(
                  size > 128 << 20
                      ? List.of(4L, random.nextLong(120 << 20, 128 << 20))
                      : List.of(4L))
              .withMetrics(metrics(day, number, random))
              .build());
    }
    return files;
  }

  private Metrics metrics(int day, long number, SplittableRandom random) {
    long rows = random.nextLong(EVENTS_PER_FILE / 10, EVENTS_PER_FILE);
    Map<Integer, Long> sizes = new TreeMap<>();
    Map<Integer, Long> values = new TreeMap<>();
    Map<Integer, Long> nulls = new TreeMap<>();
    Map<Integer, Long> nans = new TreeMap<>();
    Map<Integer, ByteBuffer> lower = new TreeMap<>();
    Map<Integer, ByteBuffer> upper = new TreeMap<>();
    for (Types.NestedField column : table.schema().columns()) {
      int id = column.fieldId();
      sizes.put(id, random.nextLong(10_000, 1_000_000));
      values.put(id, rows);
      nulls.put(id, id % 3 == 0 && column.isOptional() ? random.nextLong(1_000) : 0);
      if (column.type().equals(Types.DoubleType.get())) {
        nans.put(id, 0L);
      }
      List<?> bounds = bounds(column, day, number, random);
      lower.put(id, Conversions.toByteBuffer(column.type(), bounds.get(0)));
      upper.put(id, Conversions.toByteBuffer(column.type(), bounds.get(1)));
    }
    return new Metrics(rows, sizes, values, nulls, nans, lower, upper);
  }

  private static List<?> bounds(
      Types.NestedField column, int day, long number, SplittableRandom random) {
    if (column.name().equals("user_id")) {
      return List.of(random.nextLong(100), USERS - random.nextLong(100));
    }
    if (column.name().equals("event_id")) {
      return List.of(number * EVENTS_PER_FILE, (number + 1) * EVENTS_PER_FILE - 1);
    }
    if (column.name().equals("score")) {
      double score = random.nextDouble();
      return List.of(score, score + SCORE_WIDTH);
    }
    long midnight = (FIRST_DAY + day) * MICROS_PER_DAY;
    return switch (column.type().typeId()) {
      case TIMESTAMP ->
          List.of(
              midnight + random.nextLong(MICROS_PER_DAY / 2),
              midnight + random.nextLong(MICROS_PER_DAY / 2, MICROS_PER_DAY));
      case LONG -> List.of(random.nextLong(1L << 24), random.nextLong(1L << 24, 1L << 32));
      case DOUBLE ->
          List.of(random.nextLong(100_000) / 100.0, random.nextLong(100_000, 100_000_000) / 100.0);
      default ->
          List.of(
              "a" + Long.toString(random.nextLong(1L << 40), 36),
              "z" + Long.toString(random.nextLong(1L << 40), 36));
    };
  }

  /** Deletion vectors for some of a day's files, all in one Puffin file. */
  List<DeleteFile> vectors(int day) {
    List<DataFile> files = day(day);
    List<DeleteFile> vectors = new ArrayList<>();
    String puffin =
        table.location() + "/data/00000-" + day + "-" + UUID.randomUUID() + "-deletes.puffin";
    for (int i = 0; i < files.size(); i++) {
      // Every bucket gets its share.
      if (i / BUCKETS % shape.vectorEvery() == day % shape.vectorEvery()) {
        vectors.add(
            FileMetadata.deleteFileBuilder(table.spec())
                .ofPositionDeletes()
                .withPath(puffin)
                .withPartition(files.get(i).partition())
                .withReferencedDataFile(files.get(i).location())
                .withContentOffset(4 + 100L * i)
                .withContentSizeInBytes(100)
                .withFileSizeInBytes(100L * files.size() + 1_000)
                .withRecordCount(30)
                .build());
      }
    }
    return vectors;
  }
}
