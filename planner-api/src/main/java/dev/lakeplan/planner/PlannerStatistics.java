package dev.lakeplan.planner;

/**
 * What a planner has done since it was made, and what its index holds now.
 *
 * @param plans scans that were planned or replayed. Fetching a plan-task is no plan.
 * @param manifests the data manifests of those scans; one is returned if any of its files is
 * @param files the live data files of those manifests, as their lists count them
 */
public record PlannerStatistics(long plans, Pruned manifests, Pruned files, Index index) {
  /** How many were left out of plans, and how many were in them. */
  public record Pruned(long skipped, long returned) {
    /** Both together. */
    public long considered() {
      return skipped + returned;
    }
  }

  /**
   * The manifest index.
   *
   * @param hits manifests that a scan found in memory or on disk
   * @param misses manifests that a scan had to read from storage
   * @param decoded manifests that were read and indexed, for a scan or ahead of one
   * @param listsRead manifest lists that were read from storage
   * @param diskBytes what other processes add to a shared folder shows within a minute
   */
  public record Index(
      long hits, long misses, long decoded, long listsRead, long memoryBytes, long diskBytes) {}
}
