package dev.lakeplan.batch;

/** A job was asked for in a way that cannot work. Nothing was written. */
public final class InvalidOptionsException extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;

  /** Says what is wrong, and what would be right. */
  public InvalidOptionsException(String message) {
    super(message);
  }
}
