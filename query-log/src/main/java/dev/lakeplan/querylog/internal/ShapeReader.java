package dev.lakeplan.querylog.internal;

import dev.lakeplan.planner.internal.ScanFacts;
import dev.lakeplan.querylog.internal.Shape.Op;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.And;
import org.apache.iceberg.expressions.BoundPredicate;
import org.apache.iceberg.expressions.BoundTransform;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Or;
import org.apache.iceberg.expressions.UnboundPredicate;
import org.apache.iceberg.expressions.UnboundTransform;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.transforms.UnknownTransform;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Takes the literals out of one filter. */
final class ShapeReader {

  private static final int MAX_TESTS = 24;

  private final Schema schema;
  private final Map<Integer, Double> keys = new HashMap<>();

  ShapeReader(Schema schema) {
    this.schema = schema;
  }

  /** The shape of a scan, whose filter has no NOT. */
  Shape read(ScanFacts scan) {
    Shape shape = read(scan.filter());
    if (sizeOf(shape) > MAX_TESTS) {
      return Shape.OTHER;
    }
    return scan.incremental() ? Shape.of(Op.APPENDS, List.of(shape)) : shape;
  }

  /** By field id, how many values the filter that was read looks up. */
  Map<Integer, Double> keys() {
    return keys;
  }

  private static int sizeOf(Shape shape) {
    int size = shape.op() == Op.OTHER ? MAX_TESTS + 1 : Math.min(1, shape.column());
    for (Shape part : shape.parts()) {
      size += sizeOf(part);
    }
    return size;
  }

  private Shape read(Expression filter) {
    if (filter instanceof BoundPredicate<?> test) {
      return test(
          test,
          test.ref().field(),
          test.term() instanceof BoundTransform<?, ?> term ? term.transform() : null,
          test.isSetPredicate() ? test.asSetPredicate().literalSet().size() : 1);
    } else if (filter instanceof UnboundPredicate<?> test) {
      String name = test.ref().name();
      return test(
          test,
          schema.findField(name) != null
              ? schema.findField(name)
              : schema.caseInsensitiveFindField(name),
          test.term() instanceof UnboundTransform<?, ?> term ? term.transform() : null,
          test.literals() == null ? 0 : test.literals().size());
    }
    return switch (filter.op()) {
      case AND, OR -> junction(filter);
      case TRUE -> Shape.of(Op.TRUE, List.of());
      case FALSE -> Shape.of(Op.FALSE, List.of());
      default -> Shape.OTHER;
    };
  }

  /** A name or a transform that the table does not know is a caller's text, and is not kept. */
  private Shape test(
      Expression test,
      Types.@Nullable NestedField field,
      @Nullable Transform<?, ?> transform,
      int values) {
    if (field == null || transform instanceof UnknownTransform) {
      return Shape.OTHER;
    }
    Op op = Op.valueOf(test.op().name());
    boolean plain = transform == null || transform.isIdentity();
    if (op == Op.NOT_NULL && field.isRequired()) {
      return Shape.of(Op.TRUE, List.of());
    } else if (op.isLookup() && plain) {
      keys.merge(field.fieldId(), (double) values, Double::sum);
    }
    return new Shape(
        op == Op.IN && values == 1 ? Op.EQ : op,
        field.fieldId(),
        plain ? "" : String.valueOf(transform),
        List.of());
  }

  private Shape junction(Expression filter) {
    boolean all = filter instanceof And;
    Set<Shape> found = new HashSet<>();
    collect(filter, all, found);
    List<Shape> parts = new ArrayList<>(found);
    parts.removeIf(part -> all && (part.op() == Op.TRUE || isImplied(part, found)));
    parts.sort(Shape.ORDER);
    if (!all && parts.size() == 1 && parts.get(0).op() == Op.EQ) {
      return new Shape(Op.IN, parts.get(0).column(), parts.get(0).transform(), List.of());
    }
    return parts.size() == 1
        ? parts.get(0)
        : Shape.of(parts.isEmpty() ? Op.TRUE : all ? Op.AND : Op.OR, parts);
  }

  private void collect(Expression filter, boolean all, Set<Shape> parts) {
    if (all && filter instanceof And and) {
      collect(and.left(), true, parts);
      collect(and.right(), true, parts);
    } else if (!all && filter instanceof Or or) {
      collect(or.left(), false, parts);
      collect(or.right(), false, parts);
    } else {
      parts.add(read(filter));
    }
  }

  /** Spark adds IS NOT NULL for each column that it compares. */
  private static boolean isImplied(Shape part, Set<Shape> among) {
    return part.op() == Op.NOT_NULL
        && among.stream()
            .anyMatch(
                other ->
                    other.column() == part.column()
                        && other.op() != Op.NOT_NULL
                        && other.op() != Op.IS_NULL);
  }
}
