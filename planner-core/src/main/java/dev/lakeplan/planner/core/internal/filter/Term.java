package dev.lakeplan.planner.core.internal.filter;

import dev.lakeplan.planner.core.internal.column.Reading;
import java.util.List;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.UnboundPredicate;
import org.apache.iceberg.expressions.UnboundTerm;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.types.Type;

/**
 * What a predicate tests: a column, perhaps through a transform.
 *
 * @param column the column's full name in the scan's schema
 */
public record Term(String column, int fieldId, Reading reading) {
  /** Iceberg's predicate on this term, for values in its Java representation of the term's type. */
  @SuppressWarnings("unchecked") // The values are of the term's type.
  UnboundPredicate<Object> predicate(Operation op, List<Object> values) {
    Transform<?, ?> transform = reading.transform();
    UnboundTerm<Object> term =
        transform == null
            ? Expressions.ref(column)
            : (UnboundTerm<Object>) Expressions.transform(column, transform);
    if (values.isEmpty()) {
      return Expressions.predicate(op, term);
    }
    // Iceberg takes a bare long for microseconds.
    boolean nanos = reading.type().typeId() == Type.TypeID.TIMESTAMP_NANO;
    return Expressions.predicate(
        op,
        term,
        nanos
            ? values.stream().<Object>map(value -> Expressions.nanos((Long) value)).toList()
            : values);
  }
}
