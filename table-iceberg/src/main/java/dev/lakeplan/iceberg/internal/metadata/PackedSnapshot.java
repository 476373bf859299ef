package dev.lakeplan.iceberg.internal.metadata;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotParser;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.JsonUtil;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot that keeps at hand only what a walk through history needs. It answers all else from
 * its {@link SnapshotBlock}, and is serialised as Iceberg's own class.
 */
final class PackedSnapshot implements Snapshot {
  private static final long serialVersionUID = 1L;

  /** This object, and its entries in the metadata's list, map and log. */
  private static final int OWN_BYTES = 170;

  private final long id;
  private final long parentId;
  private final boolean hasParent;
  private final long sequenceNumber;
  private final long timestampMillis;
  private final @Nullable String operation;
  private final transient SnapshotBlock block;
  private final byte place;

  PackedSnapshot(JsonNode json, SnapshotBlock block, int place) {
    this.id = JsonUtil.getLong("snapshot-id", json);
    this.hasParent = json.has("parent-snapshot-id");
    this.parentId = hasParent ? JsonUtil.getLong("parent-snapshot-id", json) : 0;
    this.sequenceNumber =
        json.has("sequence-number") ? JsonUtil.getLong("sequence-number", json) : 0;
    this.timestampMillis = JsonUtil.getLong("timestamp-ms", json);
    String named = json.path("summary").path("operation").textValue();
    this.operation = named == null ? null : named.intern();
    this.block = block;
    this.place = (byte) place;
  }

  JsonNode json() {
    return JsonUtil.parse(block.json(place), node -> node);
  }

  int heapBytes() {
    return OWN_BYTES + (place == 0 ? block.heapBytes() : 0);
  }

  private Snapshot shared() {
    return block.snapshot(place);
  }

  /** A snapshot keeps the manifests that it has read, so each reading gets one of its own. */
  private Snapshot own() {
    return SnapshotParser.fromJson(block.json(place));
  }

  private Object writeReplace() {
    return own();
  }

  @Override
  public long snapshotId() {
    return id;
  }

  @Override
  public @Nullable Long parentId() {
    return hasParent ? parentId : null;
  }

  @Override
  public long sequenceNumber() {
    return sequenceNumber;
  }

  @Override
  public long timestampMillis() {
    return timestampMillis;
  }

  @Override
  public @Nullable String operation() {
    return operation != null ? operation : shared().operation();
  }

  @Override
  public @Nullable Map<String, String> summary() {
    return shared().summary();
  }

  @Override
  public @Nullable String manifestListLocation() {
    return shared().manifestListLocation();
  }

  @Override
  public @Nullable Integer schemaId() {
    return shared().schemaId();
  }

  @Override
  public @Nullable Long firstRowId() {
    return shared().firstRowId();
  }

  @Override
  public @Nullable Long addedRows() {
    return shared().addedRows();
  }

  @Override
  public @Nullable String keyId() {
    return shared().keyId();
  }

  @Override
  public List<ManifestFile> allManifests(FileIO io) {
    return own().allManifests(io);
  }

  @Override
  public List<ManifestFile> dataManifests(FileIO io) {
    return own().dataManifests(io);
  }

  @Override
  public List<ManifestFile> deleteManifests(FileIO io) {
    return own().deleteManifests(io);
  }

  @Override
  @SuppressWarnings("deprecation") // It must be implemented while Iceberg has it.
  public Iterable<DataFile> addedDataFiles(FileIO io) {
    return own().addedDataFiles(io);
  }

  @Override
  @SuppressWarnings("deprecation") // It must be implemented while Iceberg has it.
  public Iterable<DataFile> removedDataFiles(FileIO io) {
    return own().removedDataFiles(io);
  }

  @Override
  @SuppressWarnings("deprecation") // It must be implemented while Iceberg has it.
  public Iterable<DeleteFile> addedDeleteFiles(FileIO io) {
    return own().addedDeleteFiles(io);
  }

  @Override
  @SuppressWarnings("deprecation") // It must be implemented while Iceberg has it.
  public Iterable<DeleteFile> removedDeleteFiles(FileIO io) {
    return own().removedDeleteFiles(io);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof PackedSnapshot that
        && id == that.id
        && Objects.equals(parentId(), that.parentId())
        && sequenceNumber == that.sequenceNumber
        && timestampMillis == that.timestampMillis;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(id);
  }

  @Override
  public String toString() {
    return shared().toString();
  }
}
