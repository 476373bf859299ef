package dev.lakeplan.querylog.internal;

import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;

/**
 * A filter without its literals. Filters that differ only in the order of their parts, or in the
 * names that their columns had, have the same shape.
 *
 * @param column the field id that a test reads, and otherwise 0
 * @param transform what a test applies to its column, such as {@code bucket[16]}, or nothing
 * @param parts those of {@code AND} and {@code OR}, or the one filter of {@code APPENDS}
 */
public record Shape(Op op, int column, String transform, List<Shape> parts) {

  /** The operators. Those of tests have the names of Iceberg's. */
  public enum Op {
    EQ("= ?"),
    IN("IN (?)"),
    GT("> ?"),
    GT_EQ(">= ?"),
    LT("< ?"),
    LT_EQ("<= ?"),
    STARTS_WITH("LIKE '?%'"),
    NOT_EQ("!= ?"),
    NOT_IN("NOT IN (?)"),
    NOT_STARTS_WITH("NOT LIKE '?%'"),
    IS_NULL("IS NULL"),
    NOT_NULL("IS NOT NULL"),
    IS_NAN("IS NAN"),
    NOT_NAN("IS NOT NAN"),
    AND("AND"),
    OR("OR"),
    TRUE("(no filter)"),
    FALSE("(always false)"),
    APPENDS("(new rows)"),
    /** Filters that are too large to keep, and those for which a log has no room. */
    OTHER("(other filters)");

    private final String text;

    Op(String text) {
      this.text = text;
    }

    /** Whether it asks for given values. */
    public boolean isLookup() {
      return this == EQ || this == IN;
    }

    /** Whether it keeps the values on one side of a literal, or those with a prefix. */
    public boolean isRange() {
      return this == GT || this == GT_EQ || this == LT || this == LT_EQ || this == STARTS_WITH;
    }
  }

  static final Shape OTHER = of(Op.OTHER, List.of());

  /** Orders the parts of a junction. */
  static final Comparator<Shape> ORDER =
      Comparator.comparing((Shape shape) -> !shape.parts.isEmpty())
          .thenComparingInt(Shape::column)
          .thenComparing(Shape::op)
          .thenComparing(Shape::transform)
          .thenComparing(shape -> shape.parts.toString());

  static Shape of(Op op, List<Shape> parts) {
    return new Shape(op, 0, "", parts);
  }

  /** All tests of a column, however deep they lie. */
  public Stream<Shape> tests() {
    return column > 0 ? Stream.of(this) : parts.stream().flatMap(Shape::tests);
  }

  /** The shape for people, with today's column names and a question mark for each literal. */
  public String text(Schema schema) {
    if (column > 0) {
      String name = Objects.requireNonNullElse(schema.findColumnName(column), "(dropped column)");
      // As in the filter syntax, where bucket[16] is bucket(16, id).
      String call =
          transform.contains("[")
              ? transform.replace('[', '(').replace("]", ", ")
              : transform + "(";
      return (transform.isEmpty() ? name : call + name + ")") + " " + op.text;
    } else if (op == Op.APPENDS) {
      return op.text + " " + parts.get(0).text(schema);
    }
    return parts.isEmpty()
        ? op.text
        : parts.stream()
            .map(part -> part.parts.isEmpty() ? part.text(schema) : "(" + part.text(schema) + ")")
            .collect(Collectors.joining(" " + op.text + " "));
  }
}
