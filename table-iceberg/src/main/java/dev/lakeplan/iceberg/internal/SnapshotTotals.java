package dev.lakeplan.iceberg.internal;

import java.util.Map;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.jspecify.annotations.Nullable;

/**
 * What a snapshot's summary says of the table. A total that its writer left out is zero.
 *
 * @param bytes the size of the data files and the delete files
 */
public record SnapshotTotals(long dataFiles, long deleteFiles, long bytes) {

  /** Reads the summary, if there is a snapshot. */
  public static SnapshotTotals of(@Nullable Snapshot snapshot) {
    Map<String, String> summary =
        snapshot == null || snapshot.summary() == null ? Map.of() : snapshot.summary();
    return new SnapshotTotals(
        NumberUtils.toLong(summary.get(SnapshotSummary.TOTAL_DATA_FILES_PROP)),
        NumberUtils.toLong(summary.get(SnapshotSummary.TOTAL_DELETE_FILES_PROP)),
        NumberUtils.toLong(summary.get(SnapshotSummary.TOTAL_FILE_SIZE_PROP)));
  }
}
