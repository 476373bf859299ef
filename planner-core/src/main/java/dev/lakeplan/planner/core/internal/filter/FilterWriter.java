package dev.lakeplan.planner.core.internal.filter;

import dev.lakeplan.planner.Client;
import dev.lakeplan.planner.core.internal.column.Reading;
import dev.lakeplan.planner.core.internal.json.JsonOutput;
import dev.lakeplan.planner.core.internal.json.ValueJson;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Type;

/** Writes a condition in the form of REST's JSON that all clients read. */
public final class FilterWriter {
  private static final Set<Operation> UNARY =
      Set.of(Operation.IS_NULL, Operation.NOT_NULL, Operation.IS_NAN, Operation.NOT_NAN);

  private final JsonOutput out;
  private final boolean finite;

  private final List<LongLists.Cut> cuts;

  private FilterWriter(JsonOutput out, boolean finite, List<LongLists.Cut> cuts) {
    this.cuts = cuts;
    this.out = out;
    this.finite = finite;
  }

  /** The condition as {@link FilterReader} reads it back. */
  public static byte[] toJson(Condition condition) {
    return JsonOutput.toBytes(out -> new FilterWriter(out, false, List.of()).write(condition));
  }

  /**
   * A residual for a client.
   *
   * <p>Iceberg's Java client may be planning a rewrite, which must see every row. It gets {@code R
   * or not-null(void(c))}: that is R for each row, but no reader can skip a row group by it.
   */
  public static byte[] residual(
      Condition residual, List<LongLists.Cut> cuts, PartitionSpec spec, Client client) {
    Optional<Term> guard = client == Client.JAVA ? guardColumn(residual, spec) : Optional.empty();
    return JsonOutput.toBytes(
        out -> {
          FilterWriter writer = new FilterWriter(out, client.isJava(), cuts);
          if (guard.isEmpty()) {
            writer.write(residual);
            return;
          }
          Term column = guard.get();
          Term voided =
              new Term(
                  column.column(),
                  column.fieldId(),
                  new Reading(column.reading().source(), Transforms.alwaysNull()));
          writer.pair(
              false,
              () -> writer.write(residual),
              () -> writer.predicate(voided, Operation.NOT_NULL, List.of()));
        });
  }

  /**
   * The client evaluates a residual against the partition again, and overlooks the void on a column
   * that is an identity partition. A residual with only such columns becomes a constant there.
   */
  private static Optional<Term> guardColumn(Condition residual, PartitionSpec spec) {
    Set<Integer> identities = spec.identitySourceIds();
    return residual.leaves().stream()
        .map(Leaf::term)
        .filter(term -> !identities.contains(term.fieldId()))
        .findFirst();
  }

  private void write(Condition condition) {
    if (condition instanceof Condition.Junction junction) {
      // Clients limit how deeply JSON may nest.
      pair(junction.all(), () -> write(junction.half(true)), () -> write(junction.half(false)));
    } else if (!(condition instanceof Leaf leaf)) {
      out.raw(condition == Condition.Constant.TRUE ? "true" : "false");
    } else if (finite) {
      withoutInfinities(leaf.term(), leaf.op(), valuesOf(leaf));
    } else {
      predicate(leaf.term(), leaf.op(), valuesOf(leaf));
    }
  }

  private List<Object> valuesOf(Leaf leaf) {
    for (LongLists.Cut cut : cuts) {
      if (cut.list().equals(leaf)) {
        return cut.values();
      }
    }
    return leaf.values();
  }

  private void pair(boolean all, Runnable left, Runnable right) {
    out.raw(all ? "{\"type\":\"and\"" : "{\"type\":\"or\"").key("left");
    left.run();
    out.key("right");
    right.run();
    out.raw('}');
  }

  /**
   * The Java client cannot bind an infinite literal. In its order null is least and NaN greatest.
   */
  private void withoutInfinities(Term term, Operation op, List<Object> values) {
    Optional<Object> infinity =
        values.stream()
            .filter(
                value ->
                    (value instanceof Double || value instanceof Float)
                        && Double.isInfinite(((Number) value).doubleValue()))
            .findFirst();
    if (infinity.isEmpty()) {
      predicate(term, op, values);
    } else if (values.size() > 1) {
      List<Object> rest = values.stream().filter(value -> !value.equals(infinity.get())).toList();
      pair(
          op == Operation.NOT_IN,
          () -> withoutInfinities(term, op, List.of(infinity.get())),
          () -> withoutInfinities(term, op, rest));
    } else {
      infinite(term, op, ((Number) infinity.get()).doubleValue() > 0);
    }
  }

  private void infinite(Term term, Operation op, boolean positive) {
    double most =
        term.reading().type().typeId() == Type.TypeID.FLOAT ? Float.MAX_VALUE : Double.MAX_VALUE;
    List<Object> limit = List.of(positive ? most : -most);
    switch (op) {
      case EQ, IN ->
          pair(
              true,
              () -> infinite(term, Operation.GT_EQ, positive),
              () -> infinite(term, Operation.LT_EQ, positive));
      case NOT_EQ, NOT_IN ->
          pair(
              false,
              () -> infinite(term, Operation.LT, positive),
              () -> infinite(term, Operation.GT, positive));
      case LT -> predicate(term, positive ? Operation.LT_EQ : Operation.IS_NULL, limit);
      case GT_EQ -> predicate(term, positive ? Operation.GT : Operation.NOT_NULL, limit);
      case LT_EQ -> predicate(term, positive ? Operation.NOT_NAN : Operation.LT, limit);
      default -> predicate(term, positive ? Operation.IS_NAN : Operation.GT_EQ, limit);
    }
  }

  /** Writes one predicate. A test for null or NaN takes none of the values. */
  private void predicate(Term term, Operation op, List<Object> values) {
    out.raw("{\"type\":").string(op.name().toLowerCase(Locale.ROOT).replace('_', '-')).key("term");
    Transform<?, ?> transform = term.reading().transform();
    if (transform == null) {
      out.string(term.column());
    } else {
      out.raw("{\"type\":\"transform\"")
          .key("transform")
          .string(transform.toString())
          .key("term")
          .string(term.column())
          .raw('}');
    }
    Type type = term.reading().type();
    if (op == Operation.IN || op == Operation.NOT_IN) {
      out.key("values").raw('[');
      for (int i = 0; i < values.size(); i++) {
        ValueJson.write(type, values.get(i), out.separator(i));
      }
      out.raw(']');
    } else if (!UNARY.contains(op)) {
      ValueJson.write(type, values.get(0), out.key("value"));
    }
    out.raw('}');
  }
}
