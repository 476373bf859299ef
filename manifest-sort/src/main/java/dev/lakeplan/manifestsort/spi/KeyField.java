package dev.lakeplan.manifestsort.spi;

/**
 * Something about a file that its entry can be sorted by. A {@link TableLayout} hands them out.
 *
 * @param id what the table format knows it by
 */
public record KeyField(Kind kind, int id, String name) {
  /** Where the value comes from. */
  public enum Kind {
    PARTITION,
    BUCKET,
    LOWER_BOUND,
    UPPER_BOUND
  }

  /** Whether it is a column's bound, which every entry may have, whatever its partitioning. */
  public boolean isBound() {
    return kind == Kind.LOWER_BOUND || kind == Kind.UPPER_BOUND;
  }
}
