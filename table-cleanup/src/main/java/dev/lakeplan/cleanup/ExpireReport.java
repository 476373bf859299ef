package dev.lakeplan.cleanup;

import java.util.List;

/**
 * What an expiry did, or in a dry run would do. It is immutable.
 *
 * @param table the table's name
 * @param dryRun whether nothing was changed
 * @param expiredSnapshots how many snapshots were removed
 * @param retainedSnapshots how many are left
 * @param dataFiles the data files and delete files that only the removed snapshots held
 * @param metadataFiles their manifests, manifest lists and statistics, and old metadata files
 * @param warnings why snapshots or files stayed, and which readers have lost their place
 */
public record ExpireReport(
    String table,
    boolean dryRun,
    long expiredSnapshots,
    long retainedSnapshots,
    Deleted dataFiles,
    Deleted metadataFiles,
    List<String> warnings) {
  /** {@return the files of both kinds} */
  public Deleted deleted() {
    return dataFiles.plus(metadataFiles);
  }
}
