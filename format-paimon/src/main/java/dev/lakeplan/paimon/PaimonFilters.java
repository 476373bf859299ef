package dev.lakeplan.paimon;

import dev.lakeplan.planner.Filter;
import dev.lakeplan.planner.InvalidScanException;
import dev.lakeplan.planner.internal.BadLiteralException;
import dev.lakeplan.planner.internal.Coercion;
import dev.lakeplan.planner.internal.Signed;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.iceberg.expressions.Expression.Operation;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.expressions.NamedReference;
import org.apache.iceberg.expressions.UnboundPredicate;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.types.RowType;

/**
 * Turns a filter into a Paimon predicate that holds for every row that matches, and maybe for more.
 * So it can prune files, and must not be negated or used to pick rows.
 */
record PaimonFilters(Filter filter, RowType row, boolean caseSensitive, boolean mayHoldOrc) {
  /**
   * The predicate over the table's columns; empty if it would keep everything.
   *
   * @throws InvalidScanException if the filter does not fit the columns
   */
  static Optional<Predicate> toPredicate(
      Filter filter, FileStoreTable table, boolean caseSensitive) {
    boolean hasFloats =
        FilterColumn.allOf(table.rowType()).stream().anyMatch(FilterColumn::isFloating);
    return toPredicate(filter, table.rowType(), caseSensitive, hasFloats && everUsedOrc(table));
  }

  private static boolean everUsedOrc(FileStoreTable table) {
    return table.schemaManager().listAll().stream()
        .flatMap(schema -> schema.options().entrySet().stream())
        .filter(option -> option.getKey().contains("file.format"))
        .anyMatch(option -> option.getValue().toLowerCase(Locale.ROOT).contains("orc"));
  }

  /**
   * The same, over any row.
   *
   * @param mayHoldOrc if so, floats are not compared: ORC's bounds leave out every value of a row
   *     group that starts with NaN
   */
  static Optional<Predicate> toPredicate(
      Filter filter, RowType row, boolean caseSensitive, boolean mayHoldOrc) {
    Predicate predicate =
        new PaimonFilters(filter, row, caseSensitive, mayHoldOrc)
            .convert(Signed.of(filter.expression(), false));
    return Optional.of(predicate).filter(found -> !found.equals(PredicateBuilder.alwaysTrue()));
  }

  private Predicate convert(Signed node) {
    if (node.expression() instanceof UnboundPredicate<?> predicate) {
      try {
        return leaf(predicate, node.op());
      } catch (BadLiteralException e) {
        throw e.in(filter);
      } catch (IllegalArgumentException e) {
        throw filter.mistakeIn(predicate, String.valueOf(e.getMessage()));
      }
    }
    return switch (node.op()) {
      case TRUE -> PredicateBuilder.alwaysTrue();
      case FALSE -> PredicateBuilder.alwaysFalse();
      case AND -> PredicateBuilder.and(node.operands().stream().map(this::convert).toList());
      case OR -> PredicateBuilder.or(node.operands().stream().map(this::convert).toList());
      default ->
          throw new InvalidScanException(
              "A filter must be made of unbound predicates, unlike " + node.expression());
    };
  }

  private Predicate leaf(UnboundPredicate<?> predicate, Operation op) {
    FilterColumn column = FilterColumn.find(row, predicate.ref().name(), caseSensitive);
    if (!(predicate.term() instanceof NamedReference)) {
      throw new IllegalArgumentException(
          "Partition transforms such as day() and bucket() are Iceberg's. On a Paimon table, compare '%s' itself"
              .formatted(column.name()));
    }
    if ((op == Operation.IS_NAN || op == Operation.NOT_NAN) && !column.isFloating()) {
      throw new IllegalArgumentException("The column " + column + " cannot be NaN");
    }
    if ((op == Operation.STARTS_WITH || op == Operation.NOT_STARTS_WITH) && !column.isText()) {
      throw new IllegalArgumentException(
          "The column " + column + " has no prefix: it is no string");
    }
    List<Coercion> literals =
        predicate.literals() == null
            ? List.of()
            : predicate.literals().stream().map(literal -> coerce(literal, column)).toList();
    boolean unsoundBounds = mayHoldOrc && column.isFloating() && !literals.isEmpty();
    return column.hasStatistics() && !unsoundBounds
        ? new ColumnPredicates(new PredicateBuilder(row), column).of(op, literals)
        : PredicateBuilder.alwaysTrue();
  }

  private static Coercion coerce(Literal<?> literal, FilterColumn column) {
    try {
      return PaimonLiterals.coerce(literal, column.type());
    } catch (IllegalArgumentException e) {
      throw new BadLiteralException(
          literal, "Cannot compare %s with %s: %s".formatted(column, literal, e.getMessage()), e);
    }
  }
}
