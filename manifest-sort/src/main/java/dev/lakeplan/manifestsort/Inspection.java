package dev.lakeplan.manifestsort;

import dev.lakeplan.manifestsort.spi.KeyField;
import java.util.List;
import java.util.Optional;

/**
 * How a table's files and manifests lie.
 *
 * @param order the configured order, which the runs of {@code manifests} are counted by
 * @param axes the data manifests' ranges in the first partition field and the first bucket field
 */
public record Inspection(
    String table,
    Files dataFiles,
    long deleteFiles,
    String order,
    PassReport.State manifests,
    List<Axis> axes,
    List<Advice> advice) {
  /** Data files, of which the small ones are under three quarters of the target size. */
  public record Files(long count, long bytes, long small, long targetBytes) {}

  /**
   * The data manifests, by partition or by bucket.
   *
   * @param shareOpened how many of them a query for one partition or bucket opens on average, from
   *     0 to 1
   * @param extents one for each, in the same order on every axis
   */
  public record Axis(
      KeyField.Kind kind,
      String field,
      String least,
      String most,
      double shareOpened,
      List<Extent> extents) {}

  /** The part of an axis that a manifest covers, from 0 to 1. */
  public record Extent(double from, double to) {}

  /**
   * A pass that would help.
   *
   * @param order the order to ask for; empty for the ordinary pass
   */
  public record Advice(String reason, Optional<String> order) {}
}
