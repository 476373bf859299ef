package dev.lakeplan.lookahead.spi;

/** The snapshots that a log has numbered are no longer the table's history. */
public final class HistoryChangedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Makes one. */
  public HistoryChangedException() {
    super("The table's history has changed");
  }
}
