package dev.lakeplan.planner.core.internal.filter;

import dev.lakeplan.planner.core.internal.column.Bits;
import dev.lakeplan.planner.core.internal.column.Keys;
import dev.lakeplan.planner.core.internal.column.Probe;
import dev.lakeplan.planner.core.internal.column.Reading;
import dev.lakeplan.planner.core.internal.column.ValueOrder;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.types.Type;

/**
 * An operation and its literals, ready to run over {@link Keys}.
 *
 * @param literals in rising order
 */
record Comparison(Operation op, Reading reading, List<Probe> literals) {
  static Comparison of(Operation op, Reading reading, Collection<?> values) {
    Type type = reading.type();
    ValueOrder order = reading.order();
    List<Probe> literals = new ArrayList<>();
    values.forEach(value -> literals.add(new Probe(type, value)));
    literals.sort((left, right) -> order.compare(left.bytes(), right.bytes()));
    return new Comparison(op, reading, literals);
  }

  Probe literal() {
    return literals.get(0);
  }

  /** Removes from a set the rows whose value fails. As in Iceberg, null is less than any value. */
  void narrow(Keys values, long[] rows) {
    for (int word = 0; word < rows.length; word++) {
      if (rows[word] != 0) {
        rows[word] &= passing(values, word, rows[word] & values.present(word));
      }
    }
  }

  private long passing(Keys values, int word, long present) {
    return switch (op) {
      case IS_NULL -> ~present;
      case NOT_NULL -> present;
      case IS_NAN -> Bits.filter(word, present, values::isNaN);
      case NOT_NAN -> ~Bits.filter(word, present, values::isNaN);
      case LT -> ~present | values.below(word, literal());
      case LT_EQ -> ~values.above(word, literal());
      case GT -> values.above(word, literal());
      case GT_EQ -> present & ~values.below(word, literal());
      case EQ, IN -> Bits.filter(word, present, row -> values.isAmong(row, literals));
      case NOT_EQ, NOT_IN -> ~Bits.filter(word, present, row -> values.isAmong(row, literals));
      case STARTS_WITH -> Bits.filter(word, present, row -> values.startsWith(row, literal()));
      case NOT_STARTS_WITH -> ~Bits.filter(word, present, row -> values.startsWith(row, literal()));
      default -> throw notAPredicate();
    };
  }

  IllegalStateException notAPredicate() {
    return new IllegalStateException(op + " is no predicate");
  }
}
