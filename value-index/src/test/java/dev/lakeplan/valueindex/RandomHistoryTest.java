package dev.lakeplan.valueindex;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeplan.planner.ScanRequest;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.data.GenericDataUtil;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Evaluator;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random histories of real files. Iceberg's reader says which files hold a match, and the plan must
 * have them all. Where the index covers every file, it must have no other.
 */
@Tag("slow")
class RandomHistoryTest {
  private static final List<String> TYPES =
      List.of(
          "int",
          "long",
          "string",
          "uuid",
          "binary",
          "fixed[3]",
          "decimal(7,2)",
          "decimal(30,2)",
          "date",
          "time",
          "timestamp",
          "timestamptz",
          "timestamp_ns");
  private static final int VALUES = 40;

  @TempDir private Path folder;
  private Random random;
  private TestTable t;
  private int names;
  private int exactPlans;

  static LongStream seeds() {
    long first = Long.getLong("index.seed", 0);
    return LongStream.range(first, first + Integer.getInteger("index.tries", 8));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void noPlanLosesAFileThatHoldsAMatch(long seed) throws IOException {
    random = new Random(seed * 0x9E3779B97F4A7C15L);
    int version = 1 + (int) (seed % 3);
    List<Types.NestedField> fields = new ArrayList<>();
    for (String type : TYPES.subList(0, TYPES.size() - (version == 3 ? 0 : 1))) {
      fields.add(optional(fields.size() + 1, "c" + names++, Types.fromPrimitiveString(type)));
    }
    fields.add(
        optional(50, "s", Types.StructType.of(optional(51, "inner", Types.StringType.get()))));
    try (TestTable table = new TestTable(folder, version, new Schema(fields))) {
      t = table;
      append(FileFormat.PARQUET, "main");
      indexAll();
      for (int step = 0; step < 24; step++) {
        step(version);
        if (step % 4 == 3) {
          List<Snapshot> snapshots = new ArrayList<>();
          t.table.snapshots().forEach(snapshots::add);
          check(pick(snapshots), false);
        }
      }
      append(FileFormat.PARQUET, "main");
      assertThat(indexAll().warnings()).isEmpty();
      check(t.table.currentSnapshot(), true);
      assertThat(exactPlans).isPositive();
    }
  }

  private <T> T pick(List<T> items) {
    return items.get(random.nextInt(items.size()));
  }

  private static List<String> columnsOf(Schema schema) {
    return schema.idToName().values().stream()
        .filter(name -> schema.findType(name).isPrimitiveType())
        .sorted()
        .toList();
  }

  private IndexReport indexAll() {
    return t.run(
        IndexRequest.defaults()
            .withColumns(columnsOf(t.table.schema()))
            .withParallelism(1 + random.nextInt(2)));
  }

  private void step(int version) {
    Table table = t.table;
    String column = pick(columnsOf(table.schema()));
    boolean partitions =
        table.specs().values().stream()
            .anyMatch(
                spec ->
                    !spec.getFieldsBySourceId(table.schema().findField(column).fieldId())
                        .isEmpty());
    switch (random.nextInt(16)) {
      case 0 -> append(FileFormat.AVRO, "main");
      case 1 -> append(FileFormat.PARQUET, "branch");
      case 2 -> table.updateSchema().renameColumn(column, "c" + names++).commit();
      case 3 -> promote();
      case 4 -> {
        Literal<?> initial = version == 3 ? Literal.of("v" + random.nextInt(VALUES)) : null;
        table
            .updateSchema()
            .addColumn(
                random.nextBoolean() ? "s" : null, "c" + names++, Types.StringType.get(), initial)
            .commit();
      }
      case 5 -> {
        if (!partitions && !column.contains(".")) {
          table.updateSchema().deleteColumn(column).commit();
          table.updateSchema().addColumn(column, Types.LongType.get()).commit();
        }
      }
      case 6 -> {
        // Iceberg's generic reader cannot take these from a partition.
        if (!partitions
            && !column.contains(".")
            && table.spec().fields().size() < 2
            && !table.schema().findType(column).toString().matches("fixed.*|.*_ns|uuid")) {
          table.updateSpec().addField("p" + names++, Expressions.ref(column)).commit();
        }
      }
      case 7 -> {
        List<String> files = TestTable.locations(table.newScan().planFiles());
        if (files.size() > 1) {
          table.newDelete().deleteFile(pick(files)).commit();
        }
      }
      case 8 -> table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).retainLast(2).commit();
      case 9 -> table.rewriteManifests().clusterBy(file -> file.recordCount() % 2).commit();
      case 10 -> t.run(IndexRequest.defaults().withFull());
      case 11 -> indexAll();
      default -> append(FileFormat.PARQUET, "main");
    }
  }

  private void promote() {
    UpdateSchema update = t.table.updateSchema();
    for (String column : columnsOf(t.table.schema())) {
      switch (t.table.schema().findType(column).toString()) {
        case "int" -> update.updateColumn(column, Types.LongType.get());
        case "decimal(7, 2)" -> update.updateColumn(column, Types.DecimalType.of(20, 2));
        default -> {}
      }
    }
    update.commit();
  }

  private void append(FileFormat format, String branch) {
    t.table
        .updateProperties()
        .set("parquet.enable.dictionary", "" + random.nextBoolean())
        .set(TableProperties.PARQUET_PAGE_VERSION, pick(List.of("v1", "v2")))
        .set(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, pick(List.of("100", "1000000")))
        .set(TableProperties.PARQUET_ROW_GROUP_CHECK_MIN_RECORD_COUNT, "5")
        .set(TableProperties.DEFAULT_WRITE_METRICS_MODE, pick(List.of("none", "counts")))
        .commit();
    Schema schema = t.table.schema();
    List<Record> rows =
        Stream.generate(() -> row(schema.asStruct())).limit(1 + random.nextInt(15)).toList();
    for (PartitionField field : t.table.spec().fields()) {
      String name = schema.findColumnName(field.sourceId());
      rows.forEach(row -> row.setField(name, rows.get(0).getField(name)));
    }
    PartitionKey key = new PartitionKey(t.table.spec(), schema);
    key.partition(new InternalRecordWrapper(schema.asStruct()).wrap(rows.get(0)));
    DataFile file = t.write(format, t.table.spec().isPartitioned() ? key : null, rows);
    t.table.newAppend().appendFile(file).toBranch(branch).commit();
  }

  private Record row(Types.StructType struct) {
    Record row = GenericRecord.create(struct);
    for (Types.NestedField field : struct.fields()) {
      Type type = field.type();
      if (random.nextInt(8) > 0) {
        row.setField(
            field.name(),
            type.isStructType()
                ? row(type.asStructType())
                : GenericDataUtil.internalToGeneric(type, value(type)));
      }
    }
    return row;
  }

  private Object value(Type type) {
    int n = random.nextInt(VALUES);
    long wide = (n - VALUES / 2) * 1_000_003_000L;
    return switch (type.typeId()) {
      case INTEGER, DATE -> n - VALUES / 2;
      case LONG -> (long) n - VALUES / 2;
      case TIME -> n * 1_000_003L;
      case STRING -> n == 0 ? "" : "v" + n;
      case UUID -> new UUID(wide, n);
      case BINARY, FIXED -> ByteBuffer.wrap(new byte[] {0, (byte) (n * 7), 0});
      case DECIMAL ->
          BigDecimal.valueOf(n - VALUES / 2, 2)
              .multiply(
                  BigDecimal.TEN.pow(((Types.DecimalType) type).precision() == 30 ? n % 25 : 0));
      default -> wide;
    };
  }

  private Expression filter(Schema schema, int depth) {
    if (depth > 0 && random.nextBoolean()) {
      Expression left = filter(schema, depth - 1);
      Expression right = filter(schema, depth - 1);
      return random.nextInt(3) == 0 ? Expressions.and(left, right) : Expressions.or(left, right);
    }
    String column = pick(columnsOf(schema));
    Type type = schema.findType(column);
    List<Object> values =
        Stream.generate(() -> value(type))
            .map(
                value ->
                    type.typeId() == Type.TypeID.TIMESTAMP_NANO
                        ? Expressions.nanos((Long) value)
                        : value)
            .limit(pick(List.of(1, 1, 3, 20)))
            .toList();
    return Expressions.in(column, values);
  }

  /** In an old snapshot, Iceberg gives an identity partition's value the type that it had then. */
  private static Record promoted(Record row) {
    for (int i = 0; i < row.size(); i++) {
      if (row.get(i) instanceof Integer narrow
          && row.struct().fields().get(i).type().equals(Types.LongType.get())) {
        row.set(i, narrow.longValue());
      }
    }
    return row;
  }

  private void check(Snapshot snapshot, boolean allIndexed) throws IOException {
    Schema schema = t.table.schema();
    Map<String, List<Record>> rows = new HashMap<>();
    Schema withFile = TypeUtil.join(schema, new Schema(MetadataColumns.FILE_PATH));
    try (CloseableIterable<Record> all =
        IcebergGenerics.read(t.table)
            .useSnapshot(snapshot.snapshotId())
            .project(withFile)
            .build()) {
      all.forEach(
          row ->
              rows.computeIfAbsent(row.getField("_file").toString(), file -> new ArrayList<>())
                  .add(promoted(row)));
    }
    InternalRecordWrapper internal = new InternalRecordWrapper(withFile.asStruct());
    for (int i = 0; i < 40; i++) {
      Expression filter = filter(schema, 2);
      Evaluator matches = new Evaluator(withFile.asStruct(), filter);
      List<String> holding =
          rows.keySet().stream()
              .filter(file -> rows.get(file).stream().map(internal::wrap).anyMatch(matches::eval))
              .toList();
      List<String> planned =
          t.plan(
              ScanRequest.builder()
                  .snapshot(snapshot.snapshotId())
                  .useSnapshotSchema(false)
                  .filter(filter)
                  .build());

      assertThat(planned).as("%s", filter).containsAll(holding);
      if (allIndexed && !filter.toString().contains(" and ")) {
        assertThat(planned)
            .as("%s", filter)
            .filteredOn(file -> file.endsWith(".parquet"))
            .isSubsetOf(holding);
        exactPlans++;
      }
    }
  }
}
