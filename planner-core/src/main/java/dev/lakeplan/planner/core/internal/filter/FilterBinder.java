package dev.lakeplan.planner.core.internal.filter;

import dev.lakeplan.planner.Client;
import dev.lakeplan.planner.Filter;
import dev.lakeplan.planner.InvalidScanException;
import dev.lakeplan.planner.ScanLimits;
import dev.lakeplan.planner.core.internal.column.Reading;
import dev.lakeplan.planner.core.internal.column.ValueOrder;
import dev.lakeplan.planner.core.internal.json.JsonFields;
import dev.lakeplan.planner.internal.BadLiteralException;
import dev.lakeplan.planner.internal.Coercion;
import dev.lakeplan.planner.internal.Literals;
import dev.lakeplan.planner.internal.Signed;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.expressions.BoundPredicate;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.expressions.NamedReference;
import org.apache.iceberg.expressions.UnboundPredicate;
import org.apache.iceberg.expressions.UnboundTerm;
import org.apache.iceberg.expressions.UnboundTransform;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.transforms.UnknownTransform;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** Binds a filter to a schema, within {@link ScanLimits}. */
public final class FilterBinder {
  private final Filter filter;
  private final Columns columns;
  private final Client client;
  private int predicates;
  private int values;

  private FilterBinder(Filter filter, Columns columns, Client client) {
    this.filter = filter;
    this.columns = columns;
    this.client = client;
  }

  /** Binds a filter, or says what is wrong with it. */
  public static Condition bind(Filter filter, Columns columns, Client client) {
    return new FilterBinder(filter, columns, client).bind(Signed.of(filter.expression(), false), 0);
  }

  /** The predicates of a filter as it was written, also those that binding would fold away. */
  public static List<UnboundPredicate<?>> predicatesOf(Expression filter) {
    List<UnboundPredicate<?>> found = new ArrayList<>();
    Deque<Signed> waiting = new ArrayDeque<>(List.of(Signed.of(filter, false)));
    while (!waiting.isEmpty()) {
      Signed node = waiting.pop();
      if (node.expression() instanceof UnboundPredicate<?> predicate) {
        found.add(predicate);
      } else if (node.op() == Operation.AND || node.op() == Operation.OR) {
        node.operands().forEach(waiting::push);
      }
    }
    return found;
  }

  private Condition bind(Signed node, int alternations) {
    if (node.expression() instanceof UnboundPredicate<?> predicate) {
      return leaf(predicate, node.op());
    }
    return switch (node.op()) {
      case TRUE, FALSE -> Condition.Constant.of(node.op() == Operation.TRUE);
      case AND, OR -> junction(node, alternations + 1);
      default ->
          throw new InvalidScanException(
              "A filter must be made of unbound predicates, unlike " + node.expression());
    };
  }

  private Condition junction(Signed root, int alternations) {
    checkLimit(alternations, ScanLimits.MAX_FILTER_ALTERNATIONS, "levels of AND within OR");
    List<Condition> parts = new ArrayList<>();
    for (Signed operand : root.operands()) {
      parts.add(bind(operand, alternations));
    }
    return Condition.join(root.op() == Operation.AND, parts);
  }

  private static void checkLimit(int count, int limit, String what) {
    if (count > limit) {
      throw new InvalidScanException("The filter is over the limit of " + limit + " " + what);
    }
  }

  private Condition leaf(UnboundPredicate<?> predicate, Operation op) {
    checkLimit(++predicates, ScanLimits.MAX_FILTER_PREDICATES, "predicates");
    List<? extends Literal<?>> literals = predicate.literals();
    values += literals == null ? 0 : literals.size();
    checkLimit(values, ScanLimits.MAX_FILTER_VALUES, "values");
    try {
      Term term = term(predicate.term());
      checkApplies(op, term);
      if (literals == null) {
        return leaf(term, op, List.of());
      }
      if (op != Operation.IN && op != Operation.NOT_IN) {
        return comparison(term, op, coerce(literals.get(0), term));
      }
      List<Object> members = new ArrayList<>();
      for (Literal<?> literal : literals) {
        if (coerce(literal, term) instanceof Coercion.Exact exact) {
          members.add(exact.value());
        }
      }
      return members.isEmpty()
          ? Condition.Constant.of(op == Operation.NOT_IN)
          : leaf(term, op, members);
    } catch (BadLiteralException e) {
      throw e.in(filter);
    } catch (IllegalArgumentException | ValidationException | InvalidScanException e) {
      throw filter.mistakeIn(predicate, String.valueOf(e.getMessage()));
    }
  }

  private Term term(UnboundTerm<?> term) {
    Types.NestedField field = columns.find(term.ref().name());
    String name = columns.schema().findColumnName(field.fieldId());
    if (columns.schema().accessorForField(field.fieldId()) == null) {
      throw new IllegalArgumentException(
          "Cannot filter by '" + name + "', which is inside a list or a map");
    }
    if (term instanceof NamedReference) {
      return new Term(name, field.fieldId(), Reading.of(field.type()));
    }
    if (!(term instanceof UnboundTransform<?, ?> transformed)) {
      throw new IllegalArgumentException(
          "Cannot filter by " + term + ". A term is a column, or a partition transform of one");
    }
    Transform<?, ?> transform = Transforms.fromString(transformed.transform().toString());
    if (transform instanceof UnknownTransform || !transform.canTransform(field.type())) {
      throw new IllegalArgumentException(
          "Cannot apply the transform '%s' to the %s column '%s'"
              .formatted(transform, field.type(), name));
    }
    return new Term(
        name,
        field.fieldId(),
        new Reading(field.type(), transform.isIdentity() ? null : transform));
  }

  private static void checkApplies(Operation op, Term term) {
    Type type = term.reading().type();
    if ((op == Operation.IS_NAN || op == Operation.NOT_NAN)
        && term.reading().order() != ValueOrder.FLOATING) {
      throw new IllegalArgumentException(
          "The %s column '%s' cannot be NaN".formatted(type, term.column()));
    }
    if ((op == Operation.STARTS_WITH || op == Operation.NOT_STARTS_WITH)
        && type.typeId() != Type.TypeID.STRING) {
      throw new IllegalArgumentException(
          "The %s column '%s' has no prefix: it is no string".formatted(type, term.column()));
    }
  }

  private Coercion coerce(Literal<?> literal, Term term) {
    try {
      return Literals.coerce(literal, term.reading().type(), client);
    } catch (IllegalArgumentException e) {
      throw new BadLiteralException(
          literal,
          "Cannot compare '%s' (%s) with %s: %s"
              .formatted(
                  term.column(),
                  term.reading().type(),
                  JsonFields.shorten(literal.toString()),
                  e.getMessage()),
          e);
    }
  }

  private Condition comparison(Term term, Operation op, Coercion literal) {
    if (!(literal instanceof Coercion.Between between)) {
      return leaf(term, op, List.of(((Coercion.Exact) literal).value()));
    }
    if (op == Operation.EQ || op == Operation.NOT_EQ) {
      return Condition.Constant.of(op == Operation.NOT_EQ);
    }
    boolean less = op == Operation.LT || op == Operation.LT_EQ;
    if (between.below() == null || between.above() == null) {
      return Condition.Constant.of(less == (between.above() == null));
    }
    return less
        ? leaf(term, Operation.LT_EQ, List.of(between.below()))
        : leaf(term, Operation.GT_EQ, List.of(between.above()));
  }

  private Condition leaf(Term term, Operation op, List<Object> literals) {
    Expression bound = term.predicate(op, literals).bind(columns.schema().asStruct(), true);
    return bound instanceof BoundPredicate<?> predicate
        ? new Leaf(term, predicate, client)
        : Condition.Constant.of(bound.op() == Operation.TRUE);
  }
}
