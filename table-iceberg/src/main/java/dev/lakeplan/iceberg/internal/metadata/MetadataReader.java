package dev.lakeplan.iceberg.internal.metadata;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.zip.GZIPInputStream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.exceptions.RuntimeIOException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.util.JsonUtil;
import org.jspecify.annotations.Nullable;

/**
 * Parses table metadata to the same effect as Iceberg's parser.
 *
 * <p>That parser first makes a tree of the whole file, which takes about 3 KB for each snapshot,
 * and then keeps over 1 KB for each. Here a long history is read piece by piece, and kept as {@link
 * PackedSnapshot}s of about 250 bytes. Iceberg still parses all the rest.
 */
public final class MetadataReader {
  /** A history up to this length is left to Iceberg. */
  static final int MAX_UNPACKED = 2_000;

  private static final String SNAPSHOTS = "snapshots";
  private static final String SNAPSHOT_ID = "snapshot-id";

  private final ObjectNode root = JsonUtil.mapper().createObjectNode();
  private final SnapshotPacker packer = new SnapshotPacker();

  private MetadataReader() {}

  /** Reads a metadata file, which may be compressed. */
  public static TableMetadata read(InputFile file) {
    boolean gzip =
        TableMetadataParser.Codec.fromFileName(file.location()) == TableMetadataParser.Codec.GZIP;
    try (InputStream stored = file.newStream();
        InputStream in = gzip ? new GZIPInputStream(stored) : stored) {
      return read(file.location(), in);
    } catch (IOException e) {
      throw new RuntimeIOException(
          e,
          "Failed to read file: %s: %s",
          file.location(),
          e instanceof JsonProcessingException json ? json.getOriginalMessage() : e.getMessage());
    }
  }

  /** Reads the JSON of metadata that lies at a location, if that is known. */
  public static TableMetadata read(@Nullable String location, InputStream in) throws IOException {
    MetadataReader reader = new MetadataReader();
    try (JsonParser json = JsonUtil.mapper().createParser(in)) {
      reader.readFields(json);
    }
    return reader.metadata(location);
  }

  /** An estimate: Iceberg's metadata objects do not say how large they are. */
  public static long heapBytes(TableMetadata metadata) {
    long bytes = 16_000 + 400L * metadata.schemas().size() * metadata.lastColumnId();
    for (Snapshot snapshot : metadata.snapshots()) {
      bytes += snapshot instanceof PackedSnapshot packed ? packed.heapBytes() : 2_500;
    }
    return bytes;
  }

  private void readFields(JsonParser json) throws IOException {
    if (json.nextToken() != JsonToken.START_OBJECT) {
      throw new IllegalArgumentException("Cannot parse metadata from a non-object");
    }
    for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
      boolean isArray = json.nextToken() == JsonToken.START_ARRAY;
      if (isArray && field.equals(SNAPSHOTS)) {
        readSnapshots(json, root.putArray(field));
      } else if (isArray && field.equals("snapshot-log")) {
        root.set(
            field, new ArrayNode(JsonUtil.mapper().getNodeFactory(), SnapshotLogNodes.read(json)));
      } else {
        root.set(field, JsonUtil.mapper().readTree(json));
      }
    }
  }

  private void readSnapshots(JsonParser json, ArrayNode unpacked) throws IOException {
    for (int count = 1; json.nextToken() != JsonToken.END_ARRAY; count++) {
      unpacked.add(JsonUtil.mapper().<JsonNode>readTree(json));
      if (count > MAX_UNPACKED) {
        unpacked.forEach(packer::add);
        unpacked.removeAll();
      }
    }
  }

  private TableMetadata metadata(@Nullable String location) {
    List<PackedSnapshot> packed = packer.finish();
    if (packed.isEmpty()) {
      return TableMetadataParser.fromJson(location, root);
    }
    Set<Long> named = new HashSet<>();
    named.add(root.path("current-snapshot-id").asLong(-1));
    root.path("refs").forEach(ref -> named.add(ref.path(SNAPSHOT_ID).asLong()));
    ArrayNode heads = root.putArray(SNAPSHOTS);
    packed.stream()
        .filter(snapshot -> named.contains(snapshot.snapshotId()))
        .forEach(snapshot -> heads.add(snapshot.json()));
    return withHistory(TableMetadataParser.fromJson(location, root), packed);
  }

  /** Iceberg takes snapshots of another class only from a supplier, meant for loading them late. */
  private static TableMetadata withHistory(TableMetadata heads, List<PackedSnapshot> packed) {
    List<Snapshot> all = new ArrayList<>(packed.size());
    for (PackedSnapshot snapshot : packed) {
      // Iceberg's parser refuses such a snapshot, but would drop it from a supplier without a word.
      ValidationException.check(
          snapshot.sequenceNumber() <= heads.lastSequenceNumber(),
          "Invalid snapshot with sequence number %s greater than last sequence number %s",
          snapshot.sequenceNumber(),
          heads.lastSequenceNumber());
      all.add(Objects.requireNonNullElse(heads.snapshot(snapshot.snapshotId()), snapshot));
    }
    TableMetadata metadata =
        TableMetadata.buildFrom(heads)
            .withMetadataLocation(heads.metadataFileLocation())
            .setSnapshotsSupplier(() -> all)
            .build();
    metadata.snapshots(); // Loading them is not safe beside other threads' reads.
    return metadata;
  }
}
