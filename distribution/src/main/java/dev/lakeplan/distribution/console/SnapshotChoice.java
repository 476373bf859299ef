package dev.lakeplan.distribution.console;

import com.google.common.primitives.Longs;
import dev.lakeplan.planner.InvalidScanException;
import dev.lakeplan.planner.ScanRequest;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;

/**
 * The snapshot that a request names. As in Iceberg, a branch is read by the table's schema, and the
 * past by its own.
 */
record SnapshotChoice(Snapshot snapshot, boolean byItsOwnSchema) {
  static SnapshotChoice of(Table table, String name) {
    SnapshotRef ref = table.refs().get(name);
    if (ref != null) {
      return new SnapshotChoice(table.snapshot(ref.snapshotId()), ref.isTag());
    }
    Long id = Longs.tryParse(name);
    Snapshot snapshot = id == null ? null : table.snapshot(id);
    if (snapshot == null) {
      throw new InvalidScanException("No snapshot, branch or tag is named '" + name + "'");
    }
    return new SnapshotChoice(snapshot, true);
  }

  void applyTo(ScanRequest.Builder scan) {
    scan.snapshot(snapshot.snapshotId()).useSnapshotSchema(byItsOwnSchema);
  }
}
