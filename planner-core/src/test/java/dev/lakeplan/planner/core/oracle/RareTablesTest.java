package dev.lakeplan.planner.core.oracle;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakeplan.planner.Client;
import dev.lakeplan.planner.InvalidScanException;
import dev.lakeplan.planner.ScanPlan;
import dev.lakeplan.planner.ScanPlanner;
import dev.lakeplan.planner.ScanRequest;
import dev.lakeplan.planner.UnsupportedScanException;
import dev.lakeplan.planner.core.ColumnarPlanner;
import dev.lakeplan.planner.core.PlannerConfig;
import dev.lakeplan.planner.core.oracle.RowMetrics.Detail;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecord;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionData;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables and scans that are easy to plan wrongly, and that a short random run does not reach. */
class RareTablesTest {
  private final ScanPlanner planner = new ColumnarPlanner(PlannerConfig.defaults());
  private final InMemoryCatalog catalog = History.emptyCatalog();

  @AfterEach
  void close() {
    planner.close();
  }

  @Test
  void aPrefixIsMeasuredInCodePointsAgainstATruncatedPartition() {
    Table table = create(Types.StringType.get(), spec -> spec.truncate("c", 2));
    append(table, "😀a");
    append(table, "ab");

    assertThat(partitions(plan(table, Expressions.startsWith("c", "😀")))).containsExactly("😀a");
    assertThat(partitions(plan(table, Expressions.notStartsWith("c", "😀")))).containsExactly("ab");
  }

  @Test
  void aDeleteOfNullReachesARequiredFieldInAnOptionalStruct() {
    Schema schema =
        new Schema(
            optional(1, "s", Types.StructType.of(required(2, "key", Types.IntegerType.get()))));

    assertThat(deletesOfFileThatSharesOnly(new Row(Map.of()), schema)).hasSize(1);
  }

  @Test
  void aDeleteOfNaNReachesAFileWhoseOtherKeysAreFarAway() {
    Schema schema =
        new Schema(
            optional(1, "id", Types.IntegerType.get()), required(2, "key", Types.DoubleType.get()));

    assertThat(deletesOfFileThatSharesOnly(new Row(Map.of(2, Double.NaN)), schema)).hasSize(1);
  }

  @Test
  void aVectorReplacesThePositionDeletesFromBeforeAnUpgrade() {
    Table table =
        catalog.createTable(
            TableIdentifier.of("db", "t"), new Schema(optional(1, "c", Types.IntegerType.get())));
    DataFile data = file(table).withRecordCount(9).build();
    Function<String, FileMetadata.Builder> positions =
        path ->
            FileMetadata.deleteFileBuilder(table.spec())
                .ofPositionDeletes()
                .withPath(path)
                .withFileSizeInBytes(50)
                .withRecordCount(1);
    table
        .newRowDelta()
        .addRows(data)
        .addDeletes(positions.apply("by-partition.parquet").build())
        .addDeletes(
            positions.apply("by-file.parquet").withReferencedDataFile(data.location()).build())
        .commit();
    assertThat(plan(table, Expressions.alwaysTrue()).get(0).deletes()).hasSize(2);

    table.updateProperties().set(TableProperties.FORMAT_VERSION, "3").commit();
    table
        .newRowDelta()
        .addDeletes(
            positions
                .apply("vector.puffin")
                .withReferencedDataFile(data.location())
                .withContentOffset(4)
                .withContentSizeInBytes(42)
                .build())
        .commit();

    assertThat(plan(table, Expressions.alwaysTrue()).get(0).deletes())
        .extracting(DeleteFile::location)
        .containsExactly("vector.puffin");
  }

  @Test
  void javaClientsAreRefusedALiteralWhoseTwoReadingsDisagreeOnAPartition() {
    Table table = create(Types.DoubleType.get(), spec -> spec.identity("c"));
    append(table, (double) 0.1f);
    Function<Double, ScanPlan> above =
        literal ->
            planner.plan(
                table,
                ScanRequest.builder()
                    .filter(Expressions.greaterThan("c", literal))
                    .client(Client.JAVA)
                    .build());

    assertThatThrownBy(() -> above.apply(0.1))
        .isInstanceOf(UnsupportedScanException.class)
        .hasMessageContaining("float or a double");
    assertThat(above.apply(0.05).tasks()).hasSize(1);
  }

  @Test
  void javaClientsAreRefusedTimeTravelByANameThatIsNowAnotherColumns() {
    Table table = create(Types.IntegerType.get(), spec -> spec.identity("c"));
    table.updateSchema().addColumn("old", Types.LongType.get()).commit();
    long snapshot = append(table, 1);
    table.updateSchema().renameColumn("old", "renamed").commit();
    table.updateSchema().addColumn("old", Types.IntegerType.get()).commit();
    append(table, 2);
    // The client would bind this to today's int column, and fold it to false.
    ScanRequest request =
        ScanRequest.builder()
            .filter(Expressions.equal("old", 1L << 40))
            .snapshot(snapshot)
            .useSnapshotSchema(true)
            .client(Client.JAVA)
            .build();

    assertThatThrownBy(() -> planner.plan(table, request))
        .isInstanceOf(UnsupportedScanException.class)
        .hasMessageContaining("'old'");
  }

  @Test
  void aFixedPartitionIsReadWithTheLengthThatIcebergsJavaWriterAdds() {
    Table table = create(Types.FixedType.ofLength(2), spec -> spec.identity("c"));
    // Read without the length, this value's last byte would pass as part of the record count.
    ByteBuffer value = ByteBuffer.wrap(new byte[] {1, (byte) 0x80});
    append(table, value);

    assertThat(partitions(plan(table, Expressions.equal("c", value)))).containsExactly(value);
  }

  @ParameterizedTest
  @CsvSource({"false, 4", "true, 1"})
  void aFixedPartitionIsAlsoReadAsAvroDefinesIt(boolean byIcebergJava, byte firstByte)
      throws IOException {
    Table table = create(Types.FixedType.ofLength(2), spec -> spec.identity("c"));
    byte[] value = {firstByte, 7};
    append(table, ByteBuffer.wrap(value));
    ManifestFile manifest = table.currentSnapshot().dataManifests(table.io()).get(0);

    ((InMemoryFileIO) table.io())
        .addFile(
            manifest.path(), plainAvroManifest(table, value, byIcebergJava, manifest.length()));

    assertThat(partitions(plan(table, Expressions.alwaysTrue())))
        .containsExactly(ByteBuffer.wrap(value));
  }

  @ParameterizedTest
  @ValueSource(strings = {"list.element", "map.key", "map.value"})
  void aFilterInsideAListOrAMapIsRefused(String name) {
    Type number = Types.IntegerType.get();
    Schema schema =
        new Schema(
            optional(1, "list", Types.ListType.ofOptional(3, number)),
            optional(2, "map", Types.MapType.ofOptional(4, 5, number, number)));
    Table table = catalog.createTable(TableIdentifier.of("db", "t"), schema);

    assertThatThrownBy(() -> plan(table, Expressions.equal(name, 1)))
        .isInstanceOf(InvalidScanException.class)
        .hasMessageContaining("inside a list or a map");
  }

  /** A manifest of one file, padded in its header to the length that the manifest list states. */
  private static byte[] plainAvroManifest(
      Table table, byte[] value, boolean byIcebergJava, long length) throws IOException {
    Types.StructType fileType = DataFile.getType(table.spec().partitionType());
    Schema entryType =
        new Schema(
            required(0, "status", Types.IntegerType.get()), required(2, "data_file", fileType));
    GenericRecord entry =
        new GenericData.Record(AvroSchemaUtil.convert(entryType, "manifest_entry"));
    GenericRecord file = new GenericData.Record(entry.getSchema().getField("data_file").schema());
    GenericRecord partition =
        new GenericData.Record(file.getSchema().getField("partition").schema());
    partition.put(
        0,
        new GenericData.Fixed(
            partition.getSchema().getFields().get(0).schema().getTypes().get(1), value));
    Map.of(
            "file_path",
            "a.parquet",
            "file_format",
            "PARQUET",
            "partition",
            partition,
            "record_count",
            1000L,
            "file_size_in_bytes",
            1L)
        .forEach(file::put);
    entry.put("status", 1);
    entry.put("data_file", file);
    int padding = 100;
    while (true) {
      ByteArrayOutputStream out = new ByteArrayOutputStream();
      try (DataFileWriter<GenericRecord> writer =
          new DataFileWriter<>(new GenericDatumWriter<>())) {
        writer.setMeta(byIcebergJava ? "iceberg.schema" : "padding", " ".repeat(padding));
        writer.create(entry.getSchema(), out).append(entry);
      }
      if (out.size() == length) {
        return out.toByteArray();
      }
      padding += (int) length - out.size();
    }
  }

  /** Plans a data file and an equality delete by field 2 that have just one row in common. */
  private List<DeleteFile> deletesOfFileThatSharesOnly(Row shared, Schema schema) {
    Table table = catalog.createTable(TableIdentifier.of("db", "t"), schema);
    Function<Integer, Metrics> withKeyAt =
        place ->
            RowMetrics.of(
                new Dice(0),
                Detail.FULL,
                Column.valuedOf(schema),
                List.of(shared, new Row(Map.of(2, Values.at(schema.findType(2), place)))));
    table.newAppend().appendFile(file(table).withMetrics(withKeyAt.apply(1)).build()).commit();
    DeleteFile delete =
        FileMetadata.deleteFileBuilder(table.spec())
            .ofEqualityDeletes(2)
            .withPath("delete.parquet")
            .withFileSizeInBytes(1)
            .withMetrics(withKeyAt.apply(9))
            .build();
    table.newRowDelta().addDeletes(delete).commit();
    return plan(table, Expressions.alwaysTrue()).get(0).deletes();
  }

  private Table create(Type type, UnaryOperator<PartitionSpec.Builder> partitioning) {
    Schema schema = new Schema(optional(1, "c", type));
    return catalog.createTable(
        TableIdentifier.of("db", "t"),
        schema,
        partitioning.apply(PartitionSpec.builderFor(schema)).build());
  }

  private static long append(Table table, Object partitionValue) {
    PartitionData partition = new PartitionData(table.spec().partitionType());
    partition.set(0, partitionValue);
    table
        .newFastAppend()
        .appendFile(file(table).withPartition(partition).withRecordCount(1).build())
        .commit();
    return table.currentSnapshot().snapshotId();
  }

  private static DataFiles.Builder file(Table table) {
    return DataFiles.builder(table.spec())
        .withPath(table.history().size() + ".parquet")
        .withFileSizeInBytes(1);
  }

  private List<FileScanTask> plan(Table table, Expression filter) {
    return planner.plan(table, ScanRequest.builder().filter(filter).build()).firstPage().tasks();
  }

  private static List<Object> partitions(List<FileScanTask> tasks) {
    return tasks.stream().map(task -> task.file().partition().get(0, Object.class)).toList();
  }
}
