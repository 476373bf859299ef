package dev.lakeplan.planner;

/** The request is sound, but no plan for it would be sure to give the right rows. */
public final class UnsupportedScanException extends PlanningException {
  private static final long serialVersionUID = 1L;

  /** Reports what cannot be planned. */
  public UnsupportedScanException(String message) {
    super(message, null);
  }
}
