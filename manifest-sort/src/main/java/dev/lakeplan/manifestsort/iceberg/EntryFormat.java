package dev.lakeplan.manifestsort.iceberg;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lakeplan.iceberg.internal.avro.AvroBlocks;
import dev.lakeplan.iceberg.internal.io.IoFailures;
import dev.lakeplan.manifestsort.spi.KeyField;
import dev.lakeplan.manifestsort.spi.Manifest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types;

/**
 * How the entries of one partition spec and one kind of content are written, as the table is now.
 */
final class EntryFormat {
  /** Not Iceberg's, whose Jackson an engine's runtime jar has relocated. */
  private static final ObjectMapper JSON = new ObjectMapper();

  /** Version 1 requires this field, and no reader uses it. */
  static final Types.NestedField BLOCK_SIZE =
      Types.NestedField.required(105, "block_size_in_bytes", Types.LongType.get());

  private static final int HEAP_PER_BYTE = 12;

  /** The statistics of one column of one entry, decoded. */
  private static final int HEAP_PER_CELL = 96;

  private final int columns;
  final TableMetadata table;
  final PartitionSpec spec;
  final ManifestContent content;
  final List<PartitionColumn> partition;
  final Manifest.Group group;

  /** Manifests with a flaw in their listing form a group of their own, which is not rewritten. */
  EntryFormat(
      TableMetadata table,
      IcebergLayout layout,
      int specId,
      ManifestContent content,
      Optional<String> flaw) {
    this.table = table;
    this.columns = table.schema().idToName().size();
    this.content = content;
    PartitionSpec known = table.spec(specId);
    this.spec = known == null ? PartitionSpec.unpartitioned() : known;
    this.partition =
        spec.fields().stream()
            .map(field -> PartitionColumn.of(table, field, layout.keyOf(field)))
            .toList();
    Optional<String> obstacle =
        known == null
            ? Optional.of("the table no longer has that spec")
            : partition.stream().flatMap(column -> column.obstacle().stream()).findFirst();
    this.group =
        new Manifest.Group(
            contentName()
                + " manifests of partition spec "
                + specId
                + flaw.map(" that "::concat).orElse(""),
            content == ManifestContent.DATA,
            partition.stream()
                .filter(column -> column.obstacle().isEmpty())
                .flatMap(column -> column.key().stream())
                .toList(),
            obstacle.or(() -> flaw.map(any -> "a rewrite could change the rows that engines see")),
            /* keepsOrder= */ false);
  }

  private String contentName() {
    return content.name().toLowerCase(Locale.ROOT);
  }

  Manifest describe(ManifestFile file, long bytes) {
    List<ManifestFile.PartitionFieldSummary> summaries = file.partitions();
    boolean summarised = summaries != null && summaries.size() == partition.size();
    Map<KeyField, Manifest.Range> ranges = new HashMap<>();
    for (int i = 0; summarised && i < partition.size(); i++) {
      PartitionColumn column = partition.get(i);
      if (column.key().isPresent() && column.obstacle().isEmpty()) {
        ranges.put(column.key().get(), column.range(summaries.get(i)));
      }
    }
    boolean lacksRanges =
        !summarised && !partition.isEmpty() && PartitionRanges.canAlwaysSummarise(partition);
    boolean counted = file.addedFilesCount() != null && file.existingFilesCount() != null;
    long cells =
        counted ? ((long) file.addedFilesCount() + file.existingFilesCount()) * columns : 0;
    long heapBytes = Math.max(bytes * HEAP_PER_BYTE, cells * HEAP_PER_CELL);
    return new Manifest(
        file.path(),
        bytes,
        heapBytes,
        group,
        lacksRanges || !counted || file.hasDeletedFiles(),
        /* removesEarlier= */ false,
        ranges);
  }

  /** The fields of an entry's file, as the specification orders them for the table's version. */
  List<Types.NestedField> fileFields() {
    int version = table.formatVersion();
    Types.StructType tuple =
        Types.StructType.of(
            partition.stream()
                .map(
                    column ->
                        Types.NestedField.optional(
                            column.field().fieldId(), column.field().name(), column.type()))
                .toList());
    List<Types.NestedField> fields =
        new ArrayList<>(version == 1 ? List.of() : List.of(DataFile.CONTENT.asRequired()));
    fields.addAll(
        List.of(
            DataFile.FILE_PATH,
            DataFile.FILE_FORMAT,
            Types.NestedField.required(DataFile.PARTITION_ID, DataFile.PARTITION_NAME, tuple),
            DataFile.RECORD_COUNT,
            DataFile.FILE_SIZE));
    fields.addAll(version == 1 ? List.of(BLOCK_SIZE) : List.of());
    fields.addAll(
        List.of(
            DataFile.COLUMN_SIZES,
            DataFile.VALUE_COUNTS,
            DataFile.NULL_VALUE_COUNTS,
            DataFile.NAN_VALUE_COUNTS,
            DataFile.LOWER_BOUNDS,
            DataFile.UPPER_BOUNDS,
            DataFile.KEY_METADATA,
            DataFile.SPLIT_OFFSETS));
    fields.addAll(
        switch (version) {
          case 1 -> List.of(DataFile.SORT_ORDER_ID);
          case 2 ->
              List.of(DataFile.EQUALITY_IDS, DataFile.SORT_ORDER_ID, DataFile.REFERENCED_DATA_FILE);
          default ->
              List.of(
                  DataFile.EQUALITY_IDS,
                  DataFile.SORT_ORDER_ID,
                  DataFile.FIRST_ROW_ID,
                  DataFile.REFERENCED_DATA_FILE,
                  DataFile.CONTENT_OFFSET,
                  DataFile.CONTENT_SIZE);
        });
    return fields;
  }

  /** The start of a manifest. */
  byte[] header(AvroBlocks avro) {
    List<Types.NestedField> entry = new ArrayList<>();
    entry.add(Types.NestedField.required(0, "status", Types.IntegerType.get()));
    entry.add(Types.NestedField.optional(1, "snapshot_id", Types.LongType.get()));
    if (table.formatVersion() > 1) {
      entry.add(Types.NestedField.optional(3, "sequence_number", Types.LongType.get()));
      entry.add(Types.NestedField.optional(4, "file_sequence_number", Types.LongType.get()));
    }
    entry.add(Types.NestedField.required(2, "data_file", Types.StructType.of(fileFields())));
    Schema schema = schemaWithSources();
    return avro.header(
        IcebergAvro.schemaJson(new Schema(entry), "manifest_entry"),
        Map.of(
            "schema", SchemaParser.toJson(schema),
            "schema-id", Integer.toString(schema.schemaId()),
            "partition-spec",
                IoFailures.onStorage(() -> JSON.readTree(PartitionSpecParser.toJson(spec)))
                    .get("fields")
                    .toString(),
            "partition-spec-id", Integer.toString(spec.specId()),
            "format-version", Integer.toString(table.formatVersion()),
            "content", contentName()));
  }

  /** Some readers bind the header's spec to the header's schema. */
  private Schema schemaWithSources() {
    List<Schema> newestFirst = new ArrayList<>(table.schemas());
    newestFirst.add(table.schema());
    Collections.reverse(newestFirst);
    return newestFirst.stream()
        .filter(
            schema ->
                spec.fields().stream()
                    .allMatch(field -> schema.findField(field.sourceId()) != null))
        .findFirst()
        .orElse(table.schema());
  }
}
