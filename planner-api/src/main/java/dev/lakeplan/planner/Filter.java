package dev.lakeplan.planner;

import java.util.IdentityHashMap;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Literal;

/**
 * A row filter: an unbound Iceberg expression, and the text that it came from, if any. Columns and
 * literals are checked only when a scan binds the filter to a schema.
 *
 * <p>A filter is immutable and safe for concurrent use.
 */
public final class Filter {
  private final Expression expression;
  private final String text;
  private final IdentityHashMap<Object, Integer> offsets;

  Filter(Expression expression, String text, IdentityHashMap<Object, Integer> offsets) {
    this.expression = expression;
    this.text = text;
    this.offsets = offsets;
  }

  /**
   * Wraps an Iceberg expression.
   *
   * @param expression an expression whose predicates are all unbound
   * @return a filter for the rows that match it
   */
  public static Filter of(Expression expression) {
    return new Filter(expression, "", new IdentityHashMap<>());
  }

  /**
   * Parses a SQL-like filter such as {@code amount > 100 and day = '2024-01-02'}.
   *
   * <p>The syntax has the comparisons, {@code [NOT] IN}, {@code [NOT] BETWEEN}, {@code [NOT] LIKE
   * 'prefix%'}, {@code IS [NOT] NULL}, {@code IS [NOT] NAN}, {@code AND}, {@code OR}, {@code NOT},
   * and partition transforms such as {@code day(ts)} and {@code bucket(16, id)}.
   *
   * @param text the filter, whose keywords may be in any case
   * @return the parsed filter
   * @throws InvalidScanException if the text is malformed. The message shows the position.
   */
  public static Filter parse(String text) {
    return new FilterParser(text).parse();
  }

  /** {@return the filter as an unbound Iceberg expression} */
  public Expression expression() {
    return expression;
  }

  /**
   * Makes the error for a problem with one of this filter's predicates.
   *
   * @param predicate the very object that is part of {@link #expression}
   * @param problem what is wrong with it
   * @return an exception for the caller to throw, which shows the predicate's position if the
   *     filter was parsed from text
   */
  public InvalidScanException mistakeIn(Expression predicate, String problem) {
    return mistakeInPart(predicate, problem);
  }

  /**
   * Makes the error for a problem with one of this filter's literals.
   *
   * @param literal the very object that is part of {@link #expression}
   * @param problem what is wrong with it
   * @return an exception for the caller to throw, which shows the literal's position if the filter
   *     was parsed from text
   */
  public InvalidScanException mistakeInLiteral(Literal<?> literal, String problem) {
    return mistakeInPart(literal, problem);
  }

  private InvalidScanException mistakeInPart(Object part, String problem) {
    Integer offset = offsets.get(part);
    return offset == null ? new InvalidScanException(problem) : mistakeAt(text, offset, problem);
  }

  static InvalidScanException mistakeAt(String text, int offset, String problem) {
    int from = Math.max(0, offset - 60);
    String excerpt = text.substring(from, Math.min(text.length(), offset + 60));
    return new InvalidScanException(
        "Invalid filter at position %d: %s\n  %s\n  %s^"
            .formatted(
                offset + 1, problem, excerpt.replaceAll("\\s", " "), " ".repeat(offset - from)));
  }

  @Override
  public String toString() {
    return text.isEmpty() ? expression.toString() : text;
  }
}
