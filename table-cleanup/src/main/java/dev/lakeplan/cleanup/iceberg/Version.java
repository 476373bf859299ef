package dev.lakeplan.cleanup.iceberg;

import dev.lakeplan.cleanup.UnsafeDeletionException;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;

/** A handle of a table, and its metadata at one time. */
record Version(Table table, TableMetadata metadata) {
  static Version of(Table table) {
    return new Version(table, ((HasTableOperations) table).operations().current());
  }

  String name() {
    return table.name();
  }

  boolean allowsDeletion() {
    return metadata.propertyAsBoolean(
        TableProperties.GC_ENABLED, TableProperties.GC_ENABLED_DEFAULT);
  }

  /** A table that had no UUID gets one with its next commit. */
  boolean isSameTable(Version earlier) {
    return (earlier.metadata.uuid() == null || earlier.metadata.uuid().equals(metadata.uuid()))
        && earlier.metadata.location().equals(metadata.location());
  }

  boolean hasAllSnapshotsOf(Version earlier) {
    return earlier.metadata.snapshots().stream()
        .allMatch(snapshot -> metadata.snapshot(snapshot.snapshotId()) != null);
  }

  UnsafeDeletionException refusal(String reason) {
    return new UnsafeDeletionException(name(), reason, null);
  }
}
