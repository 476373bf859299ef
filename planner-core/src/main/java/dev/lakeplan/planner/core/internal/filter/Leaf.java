package dev.lakeplan.planner.core.internal.filter;

import dev.lakeplan.planner.core.internal.column.Probe;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.expressions.BoundPredicate;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expression.Operation;

/**
 * One predicate of a bound filter.
 *
 * <p>Iceberg's Java client writes the float 0.1f and the double 0.1 alike, though they differ. So a
 * leaf has two comparisons: the loose one holds under some reading of its literals, and prunes; the
 * tight one holds under all, and drops the leaf from a residual.
 */
public final class Leaf implements Condition {
  private final Term term;
  private final BoundPredicate<?> bound;
  private final List<Object> values;
  private final Comparison loose;
  private final Comparison tight;

  Leaf(Term term, BoundPredicate<?> bound, boolean floatsLookLikeDoubles) {
    this.term = term;
    this.bound = bound;
    this.values =
        bound.isSetPredicate()
            ? List.copyOf(bound.asSetPredicate().literalSet())
            : bound.isLiteralPredicate()
                ? List.of(bound.asLiteralPredicate().literal().value())
                : List.of();
    List<Object> certain = new ArrayList<>();
    List<Object> possible = new ArrayList<>(values);
    for (Object value : values) {
      if (floatsLookLikeDoubles && value instanceof Double number && mayHaveBeenFloat(number)) {
        possible.add((double) number.floatValue());
      } else {
        certain.add(value);
      }
    }
    Comparison wide = Comparison.of(op(), term.reading(), possible);
    this.loose = certain.size() == values.size() ? wide : reading(true, wide, certain);
    this.tight = certain.size() == values.size() ? wide : reading(false, wide, certain);
  }

  private static boolean mayHaveBeenFloat(double value) {
    float narrow = (float) value;
    return narrow != value && Double.parseDouble(Float.toString(narrow)) == value;
  }

  private Comparison reading(boolean any, Comparison wide, List<Object> certain) {
    List<Probe> all = wide.literals();
    List<Probe> sure = Comparison.of(op(), term.reading(), certain).literals();
    return switch (op()) {
      case LT, LT_EQ -> new Comparison(op(), term.reading(), List.of(all.get(any ? 1 : 0)));
      case GT, GT_EQ -> new Comparison(op(), term.reading(), List.of(all.get(any ? 0 : 1)));
      case EQ, IN -> new Comparison(Operation.IN, term.reading(), any ? all : sure);
      default -> new Comparison(Operation.NOT_IN, term.reading(), any ? sure : all);
    };
  }

  public Term term() {
    return term;
  }

  Operation op() {
    return bound.op();
  }

  /** The literals as the client wrote them, in Iceberg's Java representation of the term's type. */
  List<Object> values() {
    return values;
  }

  BoundPredicate<?> bound() {
    return bound;
  }

  Expression unbound() {
    return term.predicate(op(), values);
  }

  boolean hasTwoReadings() {
    return !loose.equals(tight);
  }

  Comparison loose() {
    return loose;
  }

  Comparison tight() {
    return tight;
  }
}
