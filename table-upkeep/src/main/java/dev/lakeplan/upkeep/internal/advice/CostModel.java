package dev.lakeplan.upkeep.internal.advice;

import dev.lakeplan.querylog.internal.Shape;
import dev.lakeplan.querylog.internal.Shape.Op;
import dev.lakeplan.querylog.internal.ShapeStats;
import dev.lakeplan.querylog.internal.Sums;
import dev.lakeplan.upkeep.Advice.Cure;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * Estimates what a scan of one shape would plan under some design.
 *
 * <p>No design changes which partitions a scan reads, so those are its <i>scope</i>. Each test of
 * the filter keeps a share of the scope's files: about its share of the rows, plus the share of the
 * column's values that one file spans. Columns are taken to be independent of each other.
 */
final class CostModel {

  /** The usual guesses for a range whose width is not known. */
  private static final double BETWEEN = 1.0 / 4;

  private static final double ONE_SIDED = 1.0 / 3;
  private static final double PREFIX = 1.0 / 10;

  /** The files of a Z-order do not end where its cells do. */
  private static final double Z_SLACK = 1.5;

  final ShapeStats stats;

  private final TableProfile table;
  private final Sums recent;
  private final double planned;
  private final double scope;
  private final Map<Design, ScanReads> known = new HashMap<>();

  CostModel(TableProfile table, ShapeStats stats) {
    this.table = table;
    this.stats = stats;
    this.recent = stats.recent();
    this.planned = Math.min(table.bytes, recent.bytesPlanned() / recent.scans());
    double finest =
        stats
            .shape()
            .tests()
            .map(Shape::column)
            .filter(table::varies)
            .mapToDouble(table::spread)
            .min()
            .orElse(1);
    boolean prunesPartitions =
        stats.shape().tests().anyMatch(test -> table.partitionFieldOf(test.column()).isPresent());
    this.scope =
        table.partitions == 1
            ? table.bytes
            : Math.min(
                table.bytes,
                prunesPartitions || !isIndexed(Design.CURRENT) ? planned / finest : table.bytes);
  }

  private boolean isIndexed(Design design) {
    return stats
        .shape()
        .tests()
        .anyMatch(test -> test.op().isLookup() && isIndexed(test.column(), design));
  }

  private boolean isIndexed(int column, Design design) {
    return design.newIndexes().contains(column) || table.indexed().contains(column);
  }

  /** Whether a layout has a say in what such scans read. */
  boolean isTunable() {
    return planned > 0 && !Set.of(Op.APPENDS, Op.OTHER, Op.FALSE).contains(stats.shape().op());
  }

  ScanReads under(Design design) {
    ScanReads reads = known.get(design);
    if (reads == null) {
      reads = estimate(design);
      known.put(design, reads);
    }
    return reads;
  }

  private ScanReads estimate(Design design) {
    double deletes = table.deleteFiles == 0 ? 0 : recent.deleteFiles() / recent.scans();
    if (!isTunable()) {
      return new ScanReads(recent.filesPlanned() / recent.scans(), planned, deletes);
    }
    double fileBytes = table.bytes / filesOf(design);
    double selfPlanned = stats.total().reported() / stats.total().scans();
    double share =
        selfPlanned * kept(stats.shape(), design, false)
            + (1 - selfPlanned) * kept(stats.shape(), design, true);
    double bytes = Math.max(Math.min(scope, fileBytes), scope * share);
    if (design.rewrite() != null) {
      return new ScanReads(Math.max(1, bytes / fileBytes), bytes, 0);
    }
    // The log may be older than the layout, so it counts only as an upper limit.
    double part = Math.min(1, bytes / planned);
    double files = Math.min(table.files, recent.filesPlanned() / recent.scans()) * part;
    return new ScanReads(
        Math.max(files, Math.min(1, files / part)), planned * part, deletes * part);
  }

  private double filesOf(Design design) {
    if (design.rewrite() == null) {
      return table.files;
    }
    double files =
        table.partitions * Math.ceil(table.bytes / table.partitions / (double) design.fileBytes());
    return design.rewrite() == Cure.COMPACT ? Math.min(table.files, files) : files;
  }

  /** The share of the scope that a part of the filter keeps. */
  private double kept(Shape part, Design design, boolean usesIndex) {
    if (part.op() == Op.OR) {
      return Math.min(
          1, part.parts().stream().mapToDouble(each -> kept(each, design, usesIndex)).sum());
    } else if (part.op() == Op.AND) {
      Map<Object, Double> byColumn = new HashMap<>();
      for (Shape each : part.parts()) {
        byColumn.merge(
            each.column() > 0 ? each.column() : each, kept(each, design, usesIndex), Math::min);
      }
      return byColumn.values().stream().reduce(1.0, (a, b) -> a * b);
    } else if (!canPrune(part)) {
      return 1;
    }
    int column = part.column();
    double byBounds = Math.min(1, rowShare(part) + spread(column, design));
    if (part.op().isRange()) {
      return byBounds;
    }
    double perKey =
        usesIndex && isIndexed(column, design)
            ? Math.min(byBounds, holding(column, design))
            : byBounds;
    return 1 - Math.pow(1 - perKey, keysOf(column));
  }

  /** Whether a layout decides which files of a partition a test rules out. */
  boolean canPrune(Shape test) {
    return (test.op().isLookup() || test.op().isRange())
        && test.transform().isEmpty()
        && table.varies(test.column());
  }

  double keysOf(int column) {
    return Math.max(1, stats.total().keys().getOrDefault(column, 0.0) / stats.total().scans());
  }

  private double spread(int column, Design design) {
    double perPartition = filesOf(design) / table.partitions;
    if (design.rewrite() == null) {
      return table.spread(column);
    } else if (design.rewrite() == Cure.COMPACT) {
      return Math.min(1, table.spread(column) * Math.max(1, table.files / filesOf(design)));
    } else if (design.rewrite() == Cure.Z_ORDER && design.order().contains(column)) {
      return Math.min(1, Z_SLACK * Math.pow(perPartition, -1.0 / design.order().size()));
    }
    return design.order().get(0) == column ? 1 / perPartition : 1;
  }

  /** The share of all files that hold one value. */
  double holding(int column, Design design) {
    double files = filesOf(design);
    return table
        .valuesOf(column)
        .map(
            values ->
                design.rewrite() == null
                    ? (1 + (files - 1) * values.inOtherFile()) / files
                    : 1 - Math.pow(1 - 1 / files, rowsOf(values)))
        .orElse(1.0);
  }

  private double rowsOf(ValueSample values) {
    return values.rowsPerFile() * (1 + (table.files - 1) * values.inOtherFile());
  }

  /** The share of the scope's rows that a range, or one value, has. */
  double rowShare(Shape test) {
    int column = test.column();
    if (test.op().isLookup()) {
      return table
          .valuesOf(column)
          .map(values -> rowsOf(values) / Math.max(1, table.rows))
          .orElse(0.0);
    } else if (isMeasured(column)) {
      Sums total = stats.total();
      double matching =
          total.matchingBytes().getOrDefault(column, 0.0) / (total.scans() - total.reported());
      // Where other tests prune too, that is too little. The planned files then tell more.
      double ofPlanned =
          Math.min(0.99, recent.matchingBytes().getOrDefault(column, 0.0) / recent.bytesPlanned());
      double byFiles = Math.min(ofPlanned, ofPlanned * table.spread(column) / (1 - ofPlanned));
      return Math.min(1, Math.max(matching / scope, byFiles));
    } else if (table.partitionFieldOf(column).isPresent()) {
      return 1;
    }
    long sides =
        stats
            .shape()
            .tests()
            .filter(each -> each.column() == column && each.op().isRange())
            .count();
    return test.op() == Op.STARTS_WITH ? PREFIX : sides > 1 ? BETWEEN : ONE_SIDED;
  }

  /** Whether the log knows how wide the ranges on a column are. */
  boolean isMeasured(int column) {
    Sums total = stats.total();
    return total.matchingBytes().containsKey(column) && total.scans() - total.reported() > 0.01;
  }

  /** Whether so little is read that no rewrite is called for. */
  boolean isLean(ScanReads reads) {
    return reads.files() + reads.deleteFiles() <= 4 && reads.bytes() <= table.bytes / 10;
  }

  /** Whether one design would at least halve what another leaves to gain. */
  boolean isHelped(Design from, Design to) {
    return isTunable() && !isLean(under(from)) && under(to).cost() * 2 <= under(from).cost();
  }
}
