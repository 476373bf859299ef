package dev.lakeplan.upkeep.internal.advice;

import dev.lakeplan.batch.ByteSizes;
import dev.lakeplan.batch.internal.Words;
import dev.lakeplan.iceberg.internal.parquet.ParquetFiles;
import dev.lakeplan.querylog.internal.Shape;
import dev.lakeplan.querylog.internal.Shape.Op;
import dev.lakeplan.querylog.internal.Sums;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.SortField;

/** Says why the scans of one shape read what they do. */
record Causes(TableProfile table, CostModel model) {

  private static final int MANY_FILES = 10;

  String describe() {
    Shape shape = model.stats.shape();
    if (shape.op() == Op.APPENDS) {
      return "It reads the files that were appended, whatever the layout.";
    } else if (shape.op() == Op.OTHER) {
      return "These filters are too large, too many, or name columns that the table lacks.";
    }
    ScanReads reads = model.under(Design.CURRENT);
    Sums recent = model.stats.recent();
    if (!model.isTunable() || model.isLean(reads)) {
      return reads.bytes() * 2 < recent.bytesPlanned() / recent.scans()
          ? "The table has changed since these scans, and pruning should now work."
          : "Pruning works.";
    }
    List<String> causes = new ArrayList<>();
    if (shape.op() == Op.TRUE) {
      causes.add("Without a filter, it must read every file.");
    } else if (table.files == 1) {
      causes.add("The table is one file, so there is nothing to rule out.");
    } else {
      shape.tests().map(this::ofTest).distinct().limit(3).forEach(causes::add);
    }
    List<SortField> order = table.table.sortOrder().fields();
    if (!order.isEmpty()
        && shape.tests().anyMatch(model::canPrune)
        && shape.tests().noneMatch(test -> test.column() == order.get(0).sourceId())) {
      causes.add(
          "The table's sort order is by %s, so no other is advised."
              .formatted(table.nameOf(order.get(0).sourceId())));
    }
    if (shape.op() == Op.OR) {
      causes.add("An OR reads every file that any of its sides does.");
    }
    if (reads.files() >= MANY_FILES
        && reads.bytes() / reads.files()
            < Math.min(
                ScanReads.OPEN_BYTES, ParquetFiles.targetBytes(table.table.properties()) / 2.0)) {
      causes.add(
          "Its files have only %s on average."
              .formatted(ByteSizes.format(Math.round(reads.bytes() / reads.files()))));
    }
    if (reads.deleteFiles() >= 1) {
      causes.add(
          "It applies about " + Words.count(Math.round(reads.deleteFiles()), "delete file") + ".");
    }
    return String.join(" ", causes);
  }

  private String ofTest(Shape test) {
    int column = test.column();
    String name =
        Objects.requireNonNullElse(table.schema.findColumnName(column), "a dropped column");
    if (!model.canPrune(test)) {
      return table.partitionFieldOf(column).isPresent()
              && (test.op().isLookup() || test.op().isRange())
          ? "The test of %s prunes whole partitions.".formatted(name)
          : "No order or index rules out files for %s.".formatted(test.text(table.schema));
    }
    double rows =
        Math.min(1, model.rowShare(test) * (test.op().isLookup() ? model.keysOf(column) : 1));
    boolean known = test.op().isLookup() || model.isMeasured(column);
    if (known && rows >= 0.4) {
      return "The test of %s matches about %s of the rows in the partitions that it reads."
          .formatted(name, Words.percent(rows));
    } else if (test.op().isLookup() && table.indexed().contains(column)) {
      return model.stats.total().reported() * 2 > model.stats.total().scans()
          ? "Engines that plan for themselves do not use the value index of %s.".formatted(name)
          : "The values of %s that it asks for lie in many files.".formatted(name);
    } else if (table.lacksBounds(column)) {
      return "The manifests have no bounds of %s.".formatted(name);
    } else if (table.spread(column) < 0.25) {
      return "The bounds of %s prune as far as the size of the files allows.".formatted(name);
    }
    String overlap =
        "A file's bounds span %s of the values of %s"
            .formatted(Words.percent(table.spread(column)), name);
    if (test.op().isRange()) {
      return overlap
          + (known
              ? ", and the range holds about %s of the rows.".formatted(Words.percent(rows))
              : ". The range's width is not known, so the estimate is a guess.");
    }
    return overlap
        + (table.valuesOf(column).isEmpty()
            ? ", whose files could not be sampled."
            : ", and one value lies in about %s of the files."
                .formatted(Words.percent(model.holding(column, Design.CURRENT))));
  }
}
