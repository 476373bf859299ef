package dev.lakeplan.iceberg.internal.metadata;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;

/** Turns the JSON of snapshots into {@link PackedSnapshot}s, a block at a time. */
final class SnapshotPacker {
  private final List<JsonNode> pending = new ArrayList<>();
  private final List<PackedSnapshot> packed = new ArrayList<>();

  void add(JsonNode snapshot) {
    pending.add(snapshot);
    if (pending.size() == SnapshotBlock.SNAPSHOTS) {
      flush();
    }
  }

  /** All snapshots that were added, in order. */
  List<PackedSnapshot> finish() {
    if (!pending.isEmpty()) {
      flush();
    }
    return packed;
  }

  private void flush() {
    SnapshotBlock block = new SnapshotBlock(pending);
    for (int place = 0; place < pending.size(); place++) {
      packed.add(new PackedSnapshot(pending.get(place), block, place));
    }
    pending.clear();
  }
}
