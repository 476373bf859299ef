package dev.lakeplan.iceberg.internal.metadata;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.AbstractList;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.iceberg.util.JsonUtil;

/** A snapshot log for Iceberg's parser. It keeps two numbers for an entry, not a tree. */
final class SnapshotLogNodes extends AbstractList<JsonNode> {
  private static final String TIMESTAMP = "timestamp-ms";
  private static final String SNAPSHOT_ID = "snapshot-id";

  private final long[] pairs;

  private SnapshotLogNodes(long[] pairs) {
    this.pairs = pairs;
  }

  /** Reads the rest of the array that the parser has entered. */
  static List<JsonNode> read(JsonParser json) throws IOException {
    LongStream.Builder pairs = LongStream.builder();
    while (json.nextToken() != JsonToken.END_ARRAY) {
      JsonNode entry = JsonUtil.mapper().readTree(json);
      pairs.add(JsonUtil.getLong(TIMESTAMP, entry)).add(JsonUtil.getLong(SNAPSHOT_ID, entry));
    }
    return new SnapshotLogNodes(pairs.build().toArray());
  }

  @Override
  public JsonNode get(int index) {
    return JsonUtil.mapper()
        .createObjectNode()
        .put(TIMESTAMP, pairs[2 * index])
        .put(SNAPSHOT_ID, pairs[2 * index + 1]);
  }

  @Override
  public int size() {
    return pairs.length / 2;
  }
}
