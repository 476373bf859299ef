package dev.lakeplan.distribution.rest;

import com.google.common.primitives.Longs;
import dev.lakeplan.planner.InvalidScanException;
import dev.lakeplan.planner.ScanRequest;
import dev.lakeplan.planner.internal.Spelling;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;

/**
 * The snapshot that a request names. As in Iceberg, a branch is read by the table's schema, and the
 * past by its own.
 */
public record SnapshotChoice(Snapshot snapshot, boolean byItsOwnSchema) {
  /** Finds a branch, a tag or an id. */
  public static SnapshotChoice of(Table table, String name) {
    SnapshotRef ref = table.refs().get(name);
    if (ref != null) {
      return new SnapshotChoice(table.snapshot(ref.snapshotId()), ref.isTag());
    }
    Long id = Longs.tryParse(name);
    Snapshot snapshot = id == null ? null : table.snapshot(id);
    if (snapshot == null) {
      String hint =
          Spelling.nearest(name, table.refs().keySet())
              .map(". Did you mean %s?"::formatted)
              .orElse("");
      throw new InvalidScanException("No snapshot, branch or tag is named '" + name + "'" + hint);
    }
    return new SnapshotChoice(snapshot, true);
  }

  /** Makes a scan read it. */
  public void applyTo(ScanRequest.Builder scan) {
    scan.snapshot(snapshot.snapshotId()).useSnapshotSchema(byItsOwnSchema);
  }
}
