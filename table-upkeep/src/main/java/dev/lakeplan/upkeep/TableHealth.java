package dev.lakeplan.upkeep;

import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How tidy a table is. It is immutable.
 *
 * @param table the table's name
 * @param files its live data files
 * @param bytes their size
 * @param smallFiles those of them that could be packed into fewer
 * @param deleteFiles its live delete files
 * @param manifests the manifests of its current snapshot
 * @param snapshots all its snapshots
 * @param historyBytes what an expiry would free if it kept only the newest snapshot of each branch
 * @param reclaimableBytes what an expiry would free now, by the table's own retention
 * @param needs the jobs that would help
 * @param advice what would make its recorded queries cheaper
 * @param warnings the parts that could not be judged, and why
 * @param error why the table could not be read at all, in which case every count is zero
 */
public record TableHealth(
    String table,
    long files,
    long bytes,
    long smallFiles,
    long deleteFiles,
    long manifests,
    long snapshots,
    long historyBytes,
    long reclaimableBytes,
    List<Need> needs,
    List<Advice> advice,
    List<String> warnings,
    @Nullable String error) {
  /**
   * Puts unreadable tables first, then those whose queries could save most, and then the untidiest.
   */
  public static final Comparator<TableHealth> WORST_FIRST =
      Comparator.comparing((TableHealth health) -> health.error == null)
          .thenComparingLong(
              health ->
                  -health.advice.stream().mapToLong(each -> Math.max(0, each.savedBytes())).sum())
          .thenComparingLong(
              health -> -health.deleteFiles - health.needs.stream().mapToLong(Need::gain).sum())
          .thenComparingLong(health -> -health.historyBytes)
          .thenComparing(TableHealth::table);

  /**
   * Describes a table that cannot be read.
   *
   * @param table the table's name
   * @param error the cause
   * @return a health without counts
   */
  public static TableHealth unreadable(String table, String error) {
    return new TableHealth(table, 0, 0, 0, 0, 0, 0, 0, 0, List.of(), List.of(), List.of(), error);
  }
}
