package dev.lakeplan.manifestsort;

import dev.lakeplan.manifestsort.spi.KeyField;
import java.util.List;
import java.util.Optional;

/**
 * How a table's files and manifests lie, as {@link ManifestCompactor#inspect} found them.
 *
 * @param table the table's name
 * @param dataFiles the live data files
 * @param deleteFiles the number of live delete files
 * @param order the configured order, which the runs of {@code manifests} are counted by
 * @param manifests the number and the size of the manifests
 * @param axes the data manifests' ranges in the first partition field and the first bucket field
 * @param advice the passes that would help, which are none for a tidy table
 */
public record Inspection(
    String table,
    Files dataFiles,
    long deleteFiles,
    String order,
    PassReport.State manifests,
    List<Axis> axes,
    List<Advice> advice) {
  /**
   * A table's data files.
   *
   * @param count their number
   * @param bytes their total size
   * @param small how many are under three quarters of the target size, in the partitions where
   *     packing such files would leave fewer
   * @param targetBytes the size that a file should have
   */
  public record Files(long count, long bytes, long small, long targetBytes) {}

  /**
   * The data manifests, by partition or by bucket.
   *
   * @param kind whether the field is a partition or a bucket
   * @param field the field's name
   * @param least its least value as people read it, or an empty string if no manifest has a range
   * @param most its greatest value, in the same form
   * @param shareOpened the share of the manifests that a query for one partition or bucket opens on
   *     average, from 0 to 1
   * @param extents one for each manifest, in the same order on every axis
   */
  public record Axis(
      KeyField.Kind kind,
      String field,
      String least,
      String most,
      double shareOpened,
      List<Extent> extents) {}

  /**
   * The part of an axis that a manifest covers.
   *
   * @param from where it starts, from 0 to 1
   * @param to where it ends, from 0 to 1
   */
  public record Extent(double from, double to) {}

  /**
   * A pass that would help.
   *
   * @param reason what it would gain, as a sentence for people
   * @param order the order to ask for, or empty for the ordinary pass
   */
  public record Advice(String reason, Optional<String> order) {}
}
