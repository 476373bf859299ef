package dev.lakeplan.planner.internal;

import dev.lakeplan.planner.Filter;
import dev.lakeplan.planner.InvalidScanException;
import org.apache.iceberg.expressions.Literal;

/** A literal of a filter does not suit its column. */
public final class BadLiteralException extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;

  private final Literal<?> literal;

  public BadLiteralException(Literal<?> literal, String message, Throwable cause) {
    super(message, cause);
    this.literal = literal;
  }

  /** The error for the user, which points at the literal if the filter came from text. */
  public InvalidScanException in(Filter filter) {
    return filter.mistakeInLiteral(literal, String.valueOf(getMessage()));
  }
}
