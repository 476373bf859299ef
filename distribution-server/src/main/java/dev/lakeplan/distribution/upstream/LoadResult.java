package dev.lakeplan.distribution.upstream;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import dev.lakeplan.iceberg.internal.catalog.ReadRules;
import dev.lakeplan.iceberg.internal.metadata.MetadataReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.rest.RESTCatalogProperties;
import org.apache.iceberg.util.JsonUtil;

/**
 * The answer to a load, create, register or commit of a table. Its metadata may be large and is
 * mostly known already, so it stays bytes until it is asked for.
 */
final class LoadResult {
  private static final String METADATA = "metadata";
  private static final String CONFIG = "config";

  private record Span(int start, int end) {}

  private final byte[] body;
  private final ObjectNode otherFields = JsonUtil.mapper().createObjectNode();
  private int metadataStart;
  private int metadataLength;
  private int formatVersion;
  private String uuid = "";
  private String location = "";
  private long currentSnapshotId = -1;
  private final Map<Long, Span> snapshots = new HashMap<>();

  /** Fails with 502 if the body is no such answer. */
  LoadResult(byte[] body) {
    this.body = body;
    try (JsonParser json = JsonUtil.mapper().createParser(body)) {
      json.nextToken();
      for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
        if (json.nextToken() == JsonToken.START_OBJECT && field.equals(METADATA)) {
          skimMetadata(json);
        } else {
          otherFields.set(field, json.<JsonNode>readValueAsTree());
        }
      }
    } catch (IOException e) {
      throw Answer.unreadable(e);
    }
    if (formatVersion < 1 || metadataStart < 0) {
      throw Answer.unreadable("it holds no table metadata with a format version");
    }
  }

  /** Passes on the upstream's refusal, if the answer is one. */
  static LoadResult of(Answer answer) {
    if (answer.status() != 200) {
      throw answer.refusal();
    }
    return new LoadResult(answer.body());
  }

  private void skimMetadata(JsonParser json) throws IOException {
    metadataStart = (int) json.currentTokenLocation().getByteOffset();
    for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
      json.nextToken();
      switch (field) {
        case "format-version" -> formatVersion = json.getValueAsInt();
        case "table-uuid" -> uuid = json.getValueAsString("");
        case "location" -> location = json.getValueAsString("");
        case "current-snapshot-id" -> currentSnapshotId = json.getValueAsLong(-1);
        case "snapshots" -> skimSnapshots(json);
        default -> {}
      }
      json.skipChildren();
    }
    metadataLength = (int) json.currentLocation().getByteOffset() - metadataStart;
  }

  private void skimSnapshots(JsonParser json) throws IOException {
    if (!json.isExpectedStartArrayToken()) {
      return;
    }
    while (json.nextToken() != JsonToken.END_ARRAY) {
      if (!json.isExpectedStartObjectToken()) {
        throw new JsonParseException(json, "a snapshot is no object");
      }
      int start = (int) json.currentTokenLocation().getByteOffset();
      long id = -1;
      for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
        json.nextToken();
        if (field.equals("snapshot-id")) {
          id = json.getValueAsLong(-1);
        }
        json.skipChildren();
      }
      snapshots.put(id, new Span(start, (int) json.currentLocation().getByteOffset()));
    }
  }

  /** Empty for the oldest tables, which have none. */
  String uuid() {
    return uuid;
  }

  String location() {
    return location;
  }

  long currentSnapshotId() {
    return currentSnapshotId;
  }

  Optional<String> currentSnapshotJson() {
    return Optional.ofNullable(snapshots.get(currentSnapshotId))
        .map(span -> new String(body, span.start(), span.end() - span.start(), UTF_8));
  }

  Optional<String> planningMode() {
    return Optional.ofNullable(
        otherFields.path(CONFIG).path(RESTCatalogProperties.SCAN_PLANNING_MODE).textValue());
  }

  boolean restrictsReads() {
    return ReadRules.restrictsReads(otherFields);
  }

  int formatVersion() {
    return formatVersion;
  }

  Optional<String> metadataLocation() {
    return Optional.ofNullable(otherFields.path("metadata-location").textValue());
  }

  /** Tells versions apart. A location does not: a table that is made again may reuse one. */
  HashCode metadataDigest() {
    return Hashing.sha256()
        .newHasher()
        .putBytes(body, metadataStart, metadataLength)
        .putString(metadataLocation().orElse(""), UTF_8)
        .hash();
  }

  TableMetadata parseMetadata() {
    try {
      return MetadataReader.read(
          metadataLocation().orElse(null),
          new ByteArrayInputStream(body, metadataStart, metadataLength));
    } catch (IOException | RuntimeException e) {
      throw Answer.unreadable(e);
    }
  }

  VendedCredentials credentials() {
    return VendedCredentials.of(otherFields.path(CONFIG), otherFields.path("storage-credentials"));
  }

  /** The same answer, with one more entry in its config. */
  byte[] withConfig(String key, String value) {
    ObjectNode fields = otherFields.deepCopy();
    (fields.get(CONFIG) instanceof ObjectNode config ? config : fields.putObject(CONFIG))
        .put(key, value);
    byte[] start = ("{\"" + METADATA + "\":").getBytes(UTF_8);
    byte[] rest = ("," + fields.toString().substring(1)).getBytes(UTF_8);
    return ByteBuffer.allocate(start.length + metadataLength + rest.length)
        .put(start)
        .put(body, metadataStart, metadataLength)
        .put(rest)
        .array();
  }
}
