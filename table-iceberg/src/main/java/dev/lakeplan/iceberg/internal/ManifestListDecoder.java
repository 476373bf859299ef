package dev.lakeplan.iceberg.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.lakeplan.iceberg.internal.ListedManifest.PartitionSummary;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Decodes a manifest list, and notices when one was cut short. */
public final class ManifestListDecoder {
  /** The size at which Avro's Java writer ends a block. */
  private static final int JAVA_BLOCK_BYTES = 64_000;

  /** The least size at which other writers end a block by default. */
  private static final int OTHER_BLOCK_BYTES = 16_000;

  private static final int FIRST_FIELD_ID = 500;
  private static final int FIELD_IDS = 21;

  private static final Cache<String, Schema> SCHEMAS =
      Caffeine.newBuilder()
          .maximumWeight(1 << 18)
          .<String, Schema>weigher((json, schema) -> json.length())
          .executor(Runnable::run)
          .build();

  private final IdentityHashMap<Schema, List<AvroField>> layouts = new IdentityHashMap<>();

  private ManifestListDecoder() {}

  /**
   * Decodes a snapshot's manifest list.
   *
   * @param summary the snapshot's summary, whose totals show a list that was cut between blocks
   * @throws CorruptFileException if the bytes are not a whole manifest list
   */
  public static List<ListedManifest> decode(byte[] file, Map<String, String> summary) {
    return AvroContainer.decode(
        () ->
            new ManifestListDecoder()
                .read(new AvroContainer(file, new BlockDecompressor()), summary));
  }

  private List<ListedManifest> read(AvroContainer file, Map<String, String> summary) {
    Schema schema = SCHEMAS.get(file.schema(), AvroField::parse);
    List<ListedManifest> manifests = new ArrayList<>();
    boolean mayGoOn = true;
    while (file.nextBlock()) {
      mayGoOn =
          file.records().remaining()
              >= (file.isByIcebergJava() ? JAVA_BLOCK_BYTES : OTHER_BLOCK_BYTES);
      for (int i = file.recordCount(); i > 0; i--) {
        manifests.add(manifest(readRecord(schema, file.records())));
      }
    }
    // Totals drift in some real tables, so they count only where a writer could have gone on.
    if (mayGoOn) {
      checkTotal(manifests, false, summary.get(SnapshotSummary.TOTAL_DATA_FILES_PROP));
      checkTotal(manifests, true, summary.get(SnapshotSummary.TOTAL_DELETE_FILES_PROP));
    }
    return manifests;
  }

  private static void checkTotal(
      List<ListedManifest> manifests, boolean deletes, @Nullable String total) {
    if (total == null || manifests.stream().anyMatch(manifest -> manifest.liveFiles() < 0)) {
      return;
    }
    long listed =
        manifests.stream()
            .filter(manifest -> manifest.holdsDeletes() == deletes)
            .mapToLong(ListedManifest::liveFiles)
            .sum();
    if (listed < Long.parseLong(total)) {
      throw new CorruptFileException(
          "it lists %d %s files and its snapshot has %s, so it is truncated"
              .formatted(listed, deletes ? "delete" : "data", total));
    }
  }

  private static ListedManifest manifest(Fields fields) {
    long content = fields.number(ManifestFile.MANIFEST_CONTENT, 0);
    if (content != 0 && content != 1) {
      throw new CorruptFileException("a manifest has the unknown content type " + content);
    }
    List<PartitionSummary> partitions = new ArrayList<>();
    if (fields.get(ManifestFile.PARTITION_SUMMARIES) instanceof List<?> summaries) {
      summaries.forEach(each -> partitions.add(summary((Fields) each)));
    }
    return new ListedManifest(
        new String((byte[]) fields.required(ManifestFile.PATH), UTF_8),
        (Long) fields.required(ManifestFile.LENGTH),
        Math.toIntExact((Long) fields.required(ManifestFile.SPEC_ID)),
        content == 1,
        fields.number(ManifestFile.SEQUENCE_NUMBER, 0),
        fields.number(ManifestFile.SNAPSHOT_ID, ListedManifest.UNKNOWN),
        Math.toIntExact(fields.number(ManifestFile.ADDED_FILES_COUNT, ListedManifest.UNKNOWN)),
        Math.toIntExact(fields.number(ManifestFile.EXISTING_FILES_COUNT, ListedManifest.UNKNOWN)),
        Math.toIntExact(fields.number(ManifestFile.DELETED_FILES_COUNT, ListedManifest.UNKNOWN)),
        List.copyOf(partitions),
        fields.get(ManifestFile.KEY_METADATA) instanceof byte[] key && key.length > 0,
        (Long) fields.get(ManifestFile.FIRST_ROW_ID));
  }

  private static PartitionSummary summary(Fields fields) {
    Types.StructType type = ManifestFile.PARTITION_SUMMARY_TYPE;
    return new PartitionSummary(
        (Boolean) fields.required(type.field("contains_null")),
        (Boolean) fields.get(type.field("contains_nan")),
        (byte[]) fields.get(type.field("lower_bound")),
        (byte[]) fields.get(type.field("upper_bound")));
  }

  private Fields readRecord(Schema schema, AvroCursor in) {
    Fields fields = new Fields();
    for (AvroField field : layouts.computeIfAbsent(schema, AvroField::fieldsOf)) {
      int slot = field.id() - FIRST_FIELD_ID;
      if (!field.isPresent(in)) {
        continue;
      }
      if (slot >= 0 && slot < FIELD_IDS) {
        fields.values[slot] = readValue(field, in);
      } else {
        in.skipValue(field.type());
      }
    }
    return fields;
  }

  private @Nullable Object readValue(AvroField field, AvroCursor in) {
    return switch (field.type().getType()) {
      case NULL -> null;
      case BOOLEAN -> in.bytes()[in.skip(1)] != 0;
      case INT, LONG -> in.readLong();
      case STRING, BYTES -> in.take(in.readLength());
      case RECORD -> readRecord(field.type(), in);
      case ARRAY -> readArray(field.element(), in);
      default ->
          throw new CorruptFileException(
              "its field " + field.id() + " has the type " + field.type());
    };
  }

  private List<Object> readArray(AvroField element, AvroCursor in) {
    List<Object> items = new ArrayList<>();
    for (int count = in.readBlockCount(); count > 0; count = in.readBlockCount()) {
      for (int i = 0; i < count; i++) {
        Object item = element.isPresent(in) ? readValue(element, in) : null;
        if (item == null) {
          throw new CorruptFileException("a partition summary is null");
        }
        items.add(item);
      }
    }
    return items;
  }

  /** A record's values, by field id. */
  private static final class Fields {
    private final @Nullable Object[] values = new Object[FIELD_IDS];

    @Nullable Object get(Types.NestedField field) {
      return values[field.fieldId() - FIRST_FIELD_ID];
    }

    long number(Types.NestedField field, long fallback) {
      Object value = get(field);
      return value == null ? fallback : (Long) value;
    }

    Object required(Types.NestedField field) {
      Object value = get(field);
      if (value == null) {
        throw new CorruptFileException(
            "it is no Iceberg manifest list: a record has no " + field.name());
      }
      return value;
    }
  }
}
