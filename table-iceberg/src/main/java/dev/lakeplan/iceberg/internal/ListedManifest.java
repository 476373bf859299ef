package dev.lakeplan.iceberg.internal;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A manifest as a manifest list describes it. A count is {@link #UNKNOWN} where a v1 list has none.
 *
 * @param partitions one summary per field of the spec; empty where the list has none
 * @param firstRowId the first row id to hand out; null in a snapshot without row lineage
 */
public record ListedManifest(
    String path,
    long length,
    int specId,
    boolean holdsDeletes,
    long sequenceNumber,
    long snapshotId,
    int addedFiles,
    int existingFiles,
    int deletedFiles,
    List<PartitionSummary> partitions,
    boolean encrypted,
    @Nullable Long firstRowId) {
  /** A count that the list does not give. */
  public static final int UNKNOWN = -1;

  /** The range of one partition field in a manifest. Bounds leave out null and NaN. */
  @SuppressWarnings("ArrayRecordComponent") // Compared in place for every manifest of every scan.
  public record PartitionSummary(
      boolean hasNull,
      @Nullable Boolean hasNaN,
      byte @Nullable [] lower,
      byte @Nullable [] upper) {}

  /** The number of entries that are not marked as deleted, or {@link #UNKNOWN}. */
  public int liveFiles() {
    return addedFiles < 0 || existingFiles < 0 ? UNKNOWN : addedFiles + existingFiles;
  }

  /** The number of entries, or {@link #UNKNOWN}. */
  public int entries() {
    return liveFiles() < 0 || deletedFiles < 0 ? UNKNOWN : liveFiles() + deletedFiles;
  }
}
