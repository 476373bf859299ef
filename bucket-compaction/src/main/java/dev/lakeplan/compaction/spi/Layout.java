package dev.lakeplan.compaction.spi;

import java.util.List;

/**
 * What a compaction is asked to do beyond packing files and applying deletes. Instances are
 * immutable.
 *
 * @param sortBy the columns to sort by, each with its direction as the request gave it. If there
 *     are none, the table's own order applies.
 * @param zOrder whether rows follow a Z-order curve through those columns
 * @param force whether files are rewritten that have nothing to gain
 * @param currentSpec whether files of older partition specs move to the current one
 * @param keepsLarge whether files are left whole that are far over the target size
 */
public record Layout(
    List<String> sortBy, boolean zOrder, boolean force, boolean currentSpec, boolean keepsLarge) {
  /** Asks for nothing more. */
  public static final Layout DEFAULT = new Layout(List.of(), false, false, false, false);

  /** Copies the list. */
  public Layout {
    sortBy = List.copyOf(sortBy);
  }
}
