package dev.lakeplan.planner.core.internal.filter;

import dev.lakeplan.planner.core.internal.column.Bits;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;

/** A bound filter, or a part of one. NOT has been pushed into the leaves. */
public sealed interface Condition permits Condition.Constant, Condition.Junction, Leaf {
  /** A condition that no row can change. */
  enum Constant implements Condition {
    TRUE,
    FALSE;

    static Constant of(boolean value) {
      return value ? TRUE : FALSE;
    }
  }

  /** AND if {@code all}, otherwise OR, of two or more parts that are not constant. */
  record Junction(boolean all, List<Condition> parts) implements Condition {
    /** The first or the second half of the parts, for writing a long chain as a balanced tree. */
    Condition half(boolean first) {
      int middle = parts.size() / 2;
      List<Condition> half = first ? parts.subList(0, middle) : parts.subList(middle, parts.size());
      return half.size() == 1 ? half.get(0) : new Junction(all, half);
    }
  }

  /** Joins conditions by AND or OR, and folds constants. */
  static Condition join(boolean all, List<Condition> conditions) {
    if (conditions.contains(Constant.of(!all))) {
      return Constant.of(!all);
    }
    List<Condition> parts =
        conditions.stream().filter(part -> !(part instanceof Constant)).toList();
    return parts.isEmpty()
        ? Constant.of(all)
        : parts.size() == 1 ? parts.get(0) : new Junction(all, parts);
  }

  /** The condition's value, given those of its leaves. */
  default boolean test(Predicate<Leaf> leaves) {
    if (this instanceof Junction junction) {
      for (Condition part : junction.parts()) {
        if (part.test(leaves) != junction.all()) {
          return !junction.all();
        }
      }
      return junction.all();
    }
    return this instanceof Leaf leaf ? leaves.test(leaf) : this == Constant.TRUE;
  }

  /**
   * Removes from a set the rows that fail the condition. A leaf is asked only about rows that are
   * still undecided, and removes from them those that fail it.
   */
  default void narrow(long[] rows, BiConsumer<Leaf, long[]> leaves) {
    if (this == Constant.TRUE || Bits.isEmpty(rows)) {
      return;
    }
    if (this instanceof Leaf leaf) {
      leaves.accept(leaf, rows);
    } else if (!(this instanceof Junction junction)) {
      Arrays.fill(rows, 0);
    } else if (junction.all()) {
      junction.parts().forEach(part -> part.narrow(rows, leaves));
    } else {
      long[] undecided = rows.clone();
      for (Condition part : junction.parts()) {
        long[] passing = undecided.clone();
        part.narrow(passing, leaves);
        Bits.andNot(undecided, passing);
      }
      Bits.andNot(rows, undecided);
    }
  }

  /** The condition with each leaf replaced. */
  default Condition map(Function<Leaf, Condition> replacement) {
    if (this instanceof Junction junction) {
      List<Condition> parts = new ArrayList<>();
      junction.parts().forEach(part -> parts.add(part.map(replacement)));
      return join(junction.all(), parts);
    }
    return this instanceof Leaf leaf ? replacement.apply(leaf) : this;
  }

  /** The leaves, from left to right. */
  default List<Leaf> leaves() {
    if (this instanceof Junction junction) {
      List<Leaf> leaves = new ArrayList<>();
      junction.parts().forEach(part -> leaves.addAll(part.leaves()));
      return leaves;
    }
    return this instanceof Leaf leaf ? List.of(leaf) : List.of();
  }

  /** The condition as an unbound Iceberg expression, balanced so that visitors recurse little. */
  default Expression toExpression() {
    return toExpression(Leaf::unbound);
  }

  /** The condition as a bound expression. */
  default Expression toBoundExpression() {
    return toExpression(Leaf::bound);
  }

  /** The condition as a bound expression, in which a leaf whose literal is ambiguous is true. */
  default Expression toSureExpression() {
    return toExpression(leaf -> leaf.hasTwoReadings() ? Expressions.alwaysTrue() : leaf.bound());
  }

  private Expression toExpression(Function<Leaf, Expression> leaves) {
    if (this instanceof Junction junction) {
      Expression left = junction.half(true).toExpression(leaves);
      Expression right = junction.half(false).toExpression(leaves);
      return junction.all() ? Expressions.and(left, right) : Expressions.or(left, right);
    }
    if (this instanceof Leaf leaf) {
      return leaves.apply(leaf);
    }
    return this == Constant.TRUE ? Expressions.alwaysTrue() : Expressions.alwaysFalse();
  }
}
