package dev.lakeplan.upkeep.internal.advice;

import dev.lakeplan.querylog.internal.Shape;
import dev.lakeplan.upkeep.Advice.Cure;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.apache.iceberg.SortField;

/** Finds the design that suits some shapes best. */
record DesignSearch(TableProfile table, List<CostModel> shapes, Rules rules, long now) {

  private static final int MOST_COLUMNS = 4;

  /** An index is tried first, because it rewrites nothing and slows no other query. */
  Design best() {
    Design indexed = withIndexes(Design.CURRENT);
    Design best = indexed;
    for (Design rewrite : rewrites()) {
      Design candidate = withIndexes(rewrite);
      if (rules.allows(rewrite)
          && isWorthIt(indexed, candidate)
          && (best.equals(indexed) || costOf(candidate) < 0.9 * costOf(best))) {
        best = candidate;
      }
    }
    return best;
  }

  /** The shapes that it slows may take back at most half of what the others gain. */
  private boolean isWorthIt(Design from, Design to) {
    double gain =
        sum(
            shape ->
                shape.isHelped(from, to) ? shape.under(from).cost() - shape.under(to).cost() : 0);
    return gain > 0 && costOf(from) - costOf(to) >= gain / 2;
  }

  Design withIndexes(Design layout) {
    Design design = layout;
    for (int column : columns(test -> test.op().isLookup())) {
      Design without = design;
      Design with = design.withIndex(column);
      if (table.canIndex(column)
          && rules.mayIndex(column)
          && shapes.stream().anyMatch(shape -> shape.isHelped(without, with))
          && pays(without, with, table.columnBytes(column), table.files)) {
        design = with;
      }
    }
    return design;
  }

  /** Whether a step that reads so much gains what the rules ask for. */
  boolean pays(Design from, Design to, double bytes, double files) {
    return costOf(from) - costOf(to)
        >= rules.gainOverCost() * new ScanReads(files, bytes, 0).cost();
  }

  /** The simplest come first. A table's own sort order is the only one for it. */
  private List<Design> rewrites() {
    List<Design> designs = new ArrayList<>();
    designs.add(new Design(Cure.COMPACT, List.of(), rules.packedBytes(table.table), List.of()));
    long fileBytes = FileSizes.forSorting(table.table.properties(), table.bytes);
    List<SortField> own = table.table.sortOrder().fields();
    if (!own.isEmpty()) {
      if (own.stream()
          .allMatch(field -> field.transform().isIdentity() && table.isOrdered(field.sourceId()))) {
        designs.add(
            new Design(
                Cure.SORT, own.stream().map(SortField::sourceId).toList(), fileBytes, List.of()));
      }
      return designs;
    }
    List<Integer> columns =
        columns(
            test ->
                table.mayHaveBounds(test.column())
                    && (test.op().isRange() || table.valuesOf(test.column()).isPresent()));
    for (int chosen :
        IntStream.range(1, 1 << columns.size())
            .boxed()
            .sorted(Comparator.comparingInt(Integer::bitCount))
            .toList()) {
      List<Integer> order =
          IntStream.range(0, columns.size())
              .filter(i -> (chosen >> i & 1) != 0)
              .mapToObj(columns::get)
              .sorted()
              .toList();
      designs.add(
          new Design(order.size() == 1 ? Cure.SORT : Cure.Z_ORDER, order, fileBytes, List.of()));
    }
    return designs;
  }

  /** The columns of some tests, those of the dearest shapes first. */
  private List<Integer> columns(Predicate<Shape> wanted) {
    Map<Integer, Double> costs = new TreeMap<>();
    for (CostModel shape : shapes) {
      if (shape.isTunable() && rules.heeds(shape.stats)) {
        double cost = shape.stats.scansAt(now) * shape.under(Design.CURRENT).cost();
        shape
            .stats
            .shape()
            .tests()
            .filter(shape::canPrune)
            .filter(wanted)
            .map(Shape::column)
            .distinct()
            .forEach(column -> costs.merge(column, cost, Double::sum));
      }
    }
    return costs.entrySet().stream()
        .sorted(Map.Entry.comparingByValue(Comparator.reverseOrder()))
        .limit(MOST_COLUMNS)
        .map(Map.Entry::getKey)
        .toList();
  }

  double costOf(Design design) {
    return sum(shape -> shape.under(design).cost());
  }

  /** Adds up a figure of one scan over all recorded scans. */
  double sum(ToDoubleFunction<CostModel> perScan) {
    return shapes.stream()
        .mapToDouble(shape -> shape.stats.scansAt(now) * perScan.applyAsDouble(shape))
        .sum();
  }
}
