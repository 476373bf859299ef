package dev.lakeplan.planner.internal;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.apache.iceberg.expressions.And;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.expressions.Not;
import org.apache.iceberg.expressions.Or;

/** A part of a filter, with the NOTs above it pushed down. */
public record Signed(Expression expression, boolean negated) {
  /** Takes the NOTs off the top of an expression. */
  public static Signed of(Expression expression, boolean negated) {
    Signed signed = new Signed(expression, negated);
    while (signed.expression instanceof Not not) {
      signed = new Signed(not.child(), !signed.negated);
    }
    return signed;
  }

  /** The operation, or its opposite if this is negated. */
  public Operation op() {
    return switch (expression.op()) {
      case AND -> negated ? Operation.OR : Operation.AND;
      case OR -> negated ? Operation.AND : Operation.OR;
      case TRUE -> negated ? Operation.FALSE : Operation.TRUE;
      case FALSE -> negated ? Operation.TRUE : Operation.FALSE;
      default -> negated ? expression.op().negate() : expression.op();
    };
  }

  /** Flattens a chain of AND or of OR, without recursion, since engines send very long ones. */
  public List<Signed> operands() {
    List<Signed> operands = new ArrayList<>();
    Deque<Signed> pending = new ArrayDeque<>(List.of(this));
    while (!pending.isEmpty()) {
      Signed node = pending.pop();
      if (node.op() != op()) {
        operands.add(node);
      } else if (node.expression instanceof And and) {
        pending.push(of(and.right(), node.negated));
        pending.push(of(and.left(), node.negated));
      } else if (node.expression instanceof Or or) {
        pending.push(of(or.right(), node.negated));
        pending.push(of(or.left(), node.negated));
      }
    }
    return operands;
  }
}
