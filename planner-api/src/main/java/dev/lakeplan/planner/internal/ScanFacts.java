package dev.lakeplan.planner.internal;

import dev.lakeplan.planner.PruningReport.Amount;
import java.util.Map;
import org.apache.iceberg.expressions.Expression;

/**
 * What the query log learns of one scan.
 *
 * @param filter bound or unbound
 * @param considered the snapshot, or the appends of an incremental scan
 * @param planned the manifests that were opened, and the files that were planned
 * @param deleteFiles how often a delete file is attached to a planned file
 * @param rangeShares by field id, about which share of the planned bytes lies in the range that the
 *     filter asks of that column. A column is missing if that is not known.
 */
public record ScanFacts(
    Expression filter,
    boolean incremental,
    Amount considered,
    Amount planned,
    long deleteFiles,
    Map<Integer, Double> rangeShares) {

  /** A plan that can tell its facts. */
  @FunctionalInterface
  public interface Source {
    /** Works them out from the plan's first page, and reads no other. */
    ScanFacts facts();
  }
}
