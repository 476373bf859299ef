package dev.lakeplan.cleanup;

import org.jspecify.annotations.Nullable;

/** Says that nothing was deleted, because a file that is in use could have been among the files. */
public final class UnsafeDeletionException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final String reason;

  /**
   * Creates the exception.
   *
   * @param table the table's name
   * @param reason the danger, as a clause that can follow a colon
   * @param cause the failure that showed it, if any
   */
  public UnsafeDeletionException(String table, String reason, @Nullable Throwable cause) {
    super("No file of " + table + " was deleted: " + reason, cause);
    this.reason = reason;
  }

  /** {@return the danger, without the table's name} */
  public String reason() {
    return reason;
  }
}
