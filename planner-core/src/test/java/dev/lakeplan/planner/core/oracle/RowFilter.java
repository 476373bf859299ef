package dev.lakeplan.planner.core.oracle;

import java.util.function.BiPredicate;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.expressions.And;
import org.apache.iceberg.expressions.Binder;
import org.apache.iceberg.expressions.BoundPredicate;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Or;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.NaNUtil;

/**
 * Judges rows by a filter. Engines disagree on nulls and NaN, so there is more than one verdict.
 */
final class RowFilter {
  private final Types.StructType struct;
  private final Expression bound;

  RowFilter(Schema schema, Expression filter) {
    this.struct = schema.asStruct();
    this.bound = Binder.bind(struct, Expressions.rewriteNot(filter), false);
  }

  /** As Iceberg's readers have it: null sorts before all values, and NaN after. */
  boolean accepts(Row row) {
    return holds(bound, row.as(struct), (op, value) -> true);
  }

  /** Whether a plan must find the row. Statistics do not place nulls or NaN in any range. */
  boolean demands(Row row) {
    return holds(bound, row.as(struct), (op, value) -> !isRange(op) || isOrdinary(value));
  }

  /** As SQL has it, where a null satisfies no comparison. */
  boolean acceptsInSql(Row row) {
    return holds(bound, row.as(struct), (op, value) -> op == Operation.IS_NULL || value != null);
  }

  private static boolean holds(
      Expression filter, StructLike row, BiPredicate<Operation, Object> counts) {
    if (filter instanceof And and) {
      return holds(and.left(), row, counts) && holds(and.right(), row, counts);
    } else if (filter instanceof Or or) {
      return holds(or.left(), row, counts) || holds(or.right(), row, counts);
    } else if (filter instanceof BoundPredicate<?> predicate) {
      Object value = predicate.term().eval(row);
      return counts.test(predicate.op(), value) && test(predicate, row, value);
    }
    return filter.op() == Operation.TRUE;
  }

  private static boolean test(BoundPredicate<?> predicate, StructLike row, Object value) {
    return switch (predicate.op()) {
      case IN, STARTS_WITH -> value != null && predicate.test(row);
      case NOT_IN, NOT_STARTS_WITH -> value == null || predicate.test(row);
      default -> predicate.test(row);
    };
  }

  private static boolean isRange(Operation op) {
    return op == Operation.LT
        || op == Operation.LT_EQ
        || op == Operation.GT
        || op == Operation.GT_EQ;
  }

  private static boolean isOrdinary(Object value) {
    return value != null && !NaNUtil.isNaN(value);
  }
}
