package dev.lakeplan.planner;

/** The request is wrong: a bad filter, an unknown column or snapshot, a garbled plan-task. */
public final class InvalidScanException extends PlanningException {
  private static final long serialVersionUID = 1L;

  /** Reports what is wrong with the request. */
  public InvalidScanException(String message) {
    super(message, null);
  }
}
