package dev.lakeplan.manifestsort;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * What a pass did, or in a dry run would do.
 *
 * @param order what runs are counted by
 * @param sorted whether the pass sorts by that order, and does not only merge
 * @param after the table after the commit; empty if there was none
 * @param budgetReached whether the budget left work for another pass
 */
public record PassReport(
    String table,
    String order,
    boolean sorted,
    boolean dryRun,
    State before,
    Optional<State> after,
    int rewrittenManifests,
    long rewrittenBytes,
    OptionalLong snapshotId,
    boolean budgetReached,
    List<String> warnings) {
  /**
   * A table's manifests.
   *
   * @param runs into how many sequences without overlap they fall, within one partition spec
   */
  public record State(int manifests, long bytes, int smallManifests, int runs) {}
}
