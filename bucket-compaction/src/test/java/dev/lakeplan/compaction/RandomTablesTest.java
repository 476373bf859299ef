package dev.lakeplan.compaction;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.inmemory.InMemoryOutputFile;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Seeded tables of every type, with every kind of delete, and a writer that races each compaction.
 */
@Tag("slow")
class RandomTablesTest {
  private static final List<String> SORTABLE =
      List.of(
          "id",
          "c boolean",
          "c long",
          "c float",
          "c double",
          "c decimal92",
          "c decimal3810",
          "c date",
          "c timestamptz",
          "c string",
          "c uuid",
          "c fixed3",
          "c binary");

  @TempDir private Path folder;
  private Random random;

  static LongStream seeds() {
    long first = Long.getLong("compaction.seed", 0);
    return LongStream.range(first, first + Integer.getInteger("compaction.tries", 6));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void noRowOrLineageChangesAndFilesHaveIcebergsMetrics(long seed) throws IOException {
    random = new Random(seed * 0x9E3779B97F4A7C15L);
    int version = 2 + (int) (seed % 2);
    RandomValues values = new RandomValues(random);
    try (Lake lake = new Lake(folder, version, values.schema(version))) {
      Table table = lake.table;
      TableWriter writer = new TableWriter(table, random, id -> values.row(table.schema(), id));
      for (int round = 0; round < 2; round++) {
        evolve(table);
        for (int i = 0; i < 3; i++) {
          writer.append(
              1 + random.nextInt(150),
              version == 2 && random.nextInt(5) == 0 ? FileFormat.AVRO : FileFormat.PARQUET);
          writer.make(pick(TableWriter.Change.values()));
        }
        AtomicInteger races = new AtomicInteger(random.nextInt(4));
        CompactRequest request = request();
        boolean moves = random.nextInt(3) == 0;

        CompactReport report =
            lake.compact(
                moves ? request.withCurrentSpec() : request,
                () -> {
                  if (races.getAndDecrement() > 0) {
                    writer.make(TableWriter.Change.POSITION_DELETE);
                    writer.make(pick(TableWriter.Change.values()));
                  }
                });

        assertThat(report.compacted().warnings())
            .allMatch(warning -> moves && warning.contains("would not follow"));
        lake.assertChangesNoRow(report.snapshotId());
        assertThat(lake.orphans()).isEmpty();
        for (DataFile file : SnapshotChanges.builderFor(table).build().addedDataFiles()) {
          assertMetrics(lake, file);
        }
      }
    }
  }

  @SafeVarargs
  private <T> T pick(T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private void evolve(Table table) {
    table
        .updateProperties()
        .set(
            TableProperties.PARQUET_COMPRESSION,
            pick("zstd", "zstd", "snappy", "gzip", "uncompressed"))
        .set(TableProperties.PARQUET_PAGE_VERSION, pick("v1", "v1", "v2"))
        .set(TableProperties.PARQUET_PAGE_ROW_LIMIT, pick("20000", "40"))
        .set(TableProperties.PARQUET_DICT_SIZE_BYTES, pick("2000000", "300"))
        .set(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, pick("100000000", "20000"))
        .set(TableProperties.DEFAULT_WRITE_METRICS_MODE, pick("full", "truncate(16)", "counts"))
        .set(
            TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX + "c string",
            pick("truncate(3)", "none", "full"))
        .commit();
    switch (random.nextInt(4)) {
      case 0 -> {
        (table.spec().isPartitioned()
                ? table.updateSpec().addField(Expressions.bucket("id", 2))
                : table.updateSpec().addField("part"))
            .commit();
      }
      case 1 ->
          table.replaceSortOrder().desc(Expressions.truncate("c string", 2)).asc("c int").commit();
      case 2 ->
          table
              .updateSchema()
              .updateColumn("c int", Types.LongType.get())
              .makeColumnOptional("nested1")
              .makeColumnOptional("c date")
              .commit();
      default ->
          table
              .updateSchema()
              .addColumn("added" + random.nextInt(1_000_000), Types.DoubleType.get())
              .commit();
    }
  }

  private CompactRequest request() {
    List<String> columns = new ArrayList<>(SORTABLE);
    Collections.shuffle(columns, random);
    CompactRequest request =
        CompactRequest.defaults()
            .withParallelism(1 + random.nextInt(3))
            .withTargetFileBytes(pick(40_000, 100_000_000))
            .withForce();
    return pick(
        request,
        request.withSortBy(List.of(columns.get(0) + " desc", columns.get(1))),
        request.withZOrder(columns.subList(0, 3)));
  }

  /** Iceberg's own writer is given the file's rows. The bounds of sorted columns may be longer. */
  private static void assertMetrics(Lake lake, DataFile file) throws IOException {
    FileAppender<Record> own =
        Parquet.write(new InMemoryOutputFile())
            .forTable(lake.table)
            .createWriterFunc(GenericParquetWriter::create)
            .build();
    try (own) {
      own.addAll(lake.rowsOf(file));
    }
    Metrics expected = own.metrics();
    assertThat(file.recordCount()).isEqualTo(expected.recordCount());
    assertThat(file.valueCounts()).containsAllEntriesOf(expected.valueCounts());
    assertThat(file.nanValueCounts()).containsAllEntriesOf(expected.nanValueCounts());
    for (Types.NestedField column : lake.table.schema().columns()) {
      int id = column.fieldId();
      assertThat(file.nullValueCounts().get(id))
          .as(column.name())
          .isEqualTo(expected.nullValueCounts().getOrDefault(id, file.nullValueCounts().get(id)));
      if (!file.location().contains(".by-")
          || (expected.lowerBounds().containsKey(id) && !column.name().equals("c binary"))) {
        assertThat(file.lowerBounds().get(id))
            .as(column.name())
            .isEqualTo(expected.lowerBounds().get(id));
        assertThat(file.upperBounds().get(id))
            .as(column.name())
            .isEqualTo(expected.upperBounds().get(id));
      }
    }
  }
}
