package dev.lakeplan.upkeep;

import java.util.List;

/**
 * A change that would make a table's queries read less. It is immutable.
 *
 * @param cure the kind of change
 * @param columns the columns that it is about
 * @param reason what it is for, as a sentence for people
 * @param command the command that makes the change, quoted for a shell
 * @param savedBytes about how many bytes less the recorded scans would have read. For a manifest
 *     order, those are bytes of manifests.
 * @param savedFiles how many files less they would have opened, which is negative if they would
 *     have opened more and smaller ones
 * @param costBytes how much the command rewrites, or for an index reads
 */
public record Advice(
    Cure cure,
    List<String> columns,
    String reason,
    String command,
    long savedBytes,
    long savedFiles,
    long costBytes) {

  /** The kinds of change. */
  public enum Cure {
    /** A value index of a column. */
    INDEX,
    /** Sorting each partition by a column. */
    SORT,
    /** Sorting each partition along a curve through several. */
    Z_ORDER,
    /** Packing small files and applying deletes. */
    COMPACT,
    /** Sorting the manifests. */
    MANIFEST_ORDER
  }
}
