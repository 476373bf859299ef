package dev.lakeplan.planner;

import org.jspecify.annotations.Nullable;

/** A scan could not be planned. The message names the cause. */
public abstract sealed class PlanningException extends RuntimeException
    permits InvalidScanException, UnsupportedScanException, UnreadableMetadataException {
  private static final long serialVersionUID = 1L;

  PlanningException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
