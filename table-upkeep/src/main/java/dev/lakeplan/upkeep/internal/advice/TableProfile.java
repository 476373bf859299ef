package dev.lakeplan.upkeep.internal.advice;

import dev.lakeplan.format.iceberg.internal.QueriedTable;
import dev.lakeplan.iceberg.internal.SnapshotTotals;
import dev.lakeplan.iceberg.internal.SortMarks;
import dev.lakeplan.planner.Client;
import dev.lakeplan.planner.PlanTask;
import dev.lakeplan.planner.ScanPlan;
import dev.lakeplan.planner.ScanRequest;
import dev.lakeplan.planner.TaskPage;
import dev.lakeplan.valueindex.internal.store.ChosenColumns;
import dev.lakeplan.valueindex.internal.store.ValueHash;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * How a table's rows lie today, as up to ten pages of a plan of all its files show it. It serves
 * one thread.
 */
final class TableProfile {

  private static final int PAGES = 10;
  private static final int MOST_FILES = 10_000;

  final Table table;
  final Schema schema;
  final double files;
  final double bytes;
  final double rows;
  final double deleteFiles;
  final double partitions;

  private final QueriedTable source;
  private final List<DataFile> sample = new ArrayList<>();
  private final Collection<List<DataFile>> byPartition;
  private final Map<Integer, List<Overlap>> overlaps = new HashMap<>();
  private final Map<Integer, Double> spreads = new HashMap<>();
  private final Map<Integer, Optional<ValueSample>> values = new HashMap<>();
  private @Nullable Set<Integer> indexed;

  /** Reads the files, with the statistics of the columns that will be asked about. */
  TableProfile(QueriedTable source, Set<Integer> columns) {
    this.source = source;
    this.table = source.current();
    this.schema = table.schema();
    List<String> names = columns.stream().filter(this::isOrdered).map(this::nameOf).toList();
    ScanPlan plan = source.planner().plan(table, ScanRequest.builder().statsFields(names).build());
    List<PlanTask> rest = plan.planTasks();
    int pages = 1 + Math.min(PAGES - 1, rest.size());
    Map<String, List<DataFile>> found = new HashMap<>();
    Set<String> onSeveralPages = new HashSet<>();
    for (int page = 0; page < pages && sample.size() < MOST_FILES; page++) {
      TaskPage tasks =
          page == 0
              ? plan.firstPage()
              : source
                  .planner()
                  .fetch(table, rest.get(page * rest.size() / (pages - 1) - 1), Client.LIBRARY);
      Set<String> known = Set.copyOf(found.keySet());
      for (FileScanTask task : tasks.tasks()) {
        String partition =
            task.spec().specId() + "/" + task.spec().partitionToPath(task.partition());
        found.computeIfAbsent(partition, unused -> new ArrayList<>()).add(task.file());
        sample.add(task.file());
        if (known.contains(partition)) {
          onSeveralPages.add(partition);
        }
      }
    }
    this.byPartition = found.values();
    SnapshotTotals totals = SnapshotTotals.of(table.currentSnapshot());
    this.files = (double) Math.max(sample.size(), totals.dataFiles());
    double scale = files / Math.max(1, sample.size());
    this.bytes =
        scale > 1 && totals.bytes() > 0
            ? (double) totals.bytes()
            : scale * sample.stream().mapToDouble(file -> (double) file.fileSizeInBytes()).sum();
    this.rows = scale * sample.stream().mapToDouble(file -> (double) file.recordCount()).sum();
    this.deleteFiles = (double) totals.deleteFiles();
    // The pages that were not read have other days, for example, but the same buckets.
    this.partitions =
        found.size() <= 1
            ? 1
            : onSeveralPages.size() + (found.size() - onSeveralPages.size()) * scale;
  }

  String nameOf(int column) {
    return schema.findColumnName(column);
  }

  /** Whether the table still has a column, and rows can be sorted by it. */
  boolean isOrdered(int column) {
    return schema.accessorForField(column) != null && Overlap.suits(schema.findType(column));
  }

  Optional<PartitionField> partitionFieldOf(int column) {
    return table.spec().fields().stream()
        .filter(field -> field.sourceId() == column && !field.transform().isVoid())
        .findFirst();
  }

  /** Whether a column can tell the files of one partition apart. */
  boolean varies(int column) {
    return isOrdered(column)
        && partitionFieldOf(column).filter(field -> field.transform().isIdentity()).isEmpty();
  }

  /** Whether a sort would give a column bounds, which the table's properties may forbid. */
  boolean mayHaveBounds(int column) {
    return !table
        .properties()
        .getOrDefault(TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX + nameOf(column), "")
        .matches("(?i)none|counts");
  }

  /** The share of a partition's files whose bounds hold a given value of a column. */
  double spread(int column) {
    return spreads.computeIfAbsent(
        column,
        unused ->
            overlapsOf(column).stream().mapToDouble(each -> each.spread() * each.size()).sum()
                / Math.max(1, sample.size()));
  }

  boolean lacksBounds(int column) {
    return overlapsOf(column).stream().mapToInt(Overlap::unbounded).sum() * 2 > sample.size();
  }

  private List<Overlap> overlapsOf(int column) {
    return overlaps.computeIfAbsent(
        column, unused -> byPartition.stream().map(each -> overlapOf(column, each)).toList());
  }

  private Overlap overlapOf(int column, List<DataFile> partition) {
    Overlap overlap = new Overlap(schema.findType(column));
    for (DataFile file : partition) {
      overlap.add(
          file.lowerBounds() == null ? null : file.lowerBounds().get(column),
          file.upperBounds() == null ? null : file.upperBounds().get(column));
    }
    return overlap;
  }

  /** Reads a few data files, the first time that it is asked about a column. */
  Optional<ValueSample> valuesOf(int column) {
    return values.computeIfAbsent(
        column, unused -> ValueSample.of(table.io(), schema, column, sample));
  }

  double columnBytes(int column) {
    return bytes * valuesOf(column).map(ValueSample::byteShare).orElse(1.0);
  }

  boolean canIndex(int column) {
    return varies(column) && ValueHash.kindOf(schema.findType(column)).isPresent();
  }

  /** Takes every column of the value index to be covered, however far the index is behind. */
  void trustIndex() {
    indexed = ChosenColumns.of(table.properties()).keySet();
  }

  /** The columns whose value index covers nearly all files. */
  Set<Integer> indexed() {
    if (indexed == null) {
      indexed =
          source.indexedColumns().stream()
              .filter(column -> column.coveredFiles() >= 0.9 * column.files())
              .flatMap(column -> Stream.ofNullable(schema.findField(column.name())))
              .map(Types.NestedField::fieldId)
              .collect(Collectors.toSet());
    }
    return indexed;
  }

  /** The {@link SortMarks} of the files. */
  Set<String> sortMarks() {
    return sample.stream()
        .flatMap(file -> SortMarks.in(file.location()).stream())
        .collect(Collectors.toSet());
  }
}
