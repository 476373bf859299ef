package dev.lakeplan.catalog;

import dev.lakeplan.catalog.internal.sql.LakeplanTable;
import dev.lakeplan.planner.PruningReport;
import dev.lakeplan.planner.ScanRequest;
import java.util.Arrays;
import org.apache.iceberg.BaseMetadataTable;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.ImmutableTableScanContext;
import org.apache.iceberg.IncrementalAppendScan;
import org.apache.iceberg.Labels;
import org.apache.iceberg.SerializableTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.TableScanContext;
import org.apache.iceberg.catalog.TableIdentifier;

/** A delegate's table whose scans Lakeplan plans. It commits through the delegate's operations. */
class PlannedTable extends BaseTable implements LakeplanTable {
  private static final long serialVersionUID = 1L;

  private static final boolean ICEBERG_HAS_LABELS =
      Arrays.stream(BaseTable.class.getMethods())
          .anyMatch(method -> method.getName().equals("labels"));

  /** Labels came with Iceberg 1.12, and reflection on a class that names them fails before that. */
  private static final class Labelled extends PlannedTable {
    private static final long serialVersionUID = 1L;

    private final transient Labels labels;

    Labelled(BaseTable table, TablePlanner planner) {
      super(table, planner);
      this.labels = table.labels();
    }

    @Override
    public Labels labels() {
      return labels;
    }
  }

  private final transient TablePlanner planner;

  private PlannedTable(BaseTable table, TablePlanner planner) {
    super(table.operations(), table.name(), table.reporter());
    this.planner = planner;
  }

  /**
   * Wraps a plain table. A subclass has scans of its own: that is how a REST catalog demands to
   * plan, and may be how it keeps rows from a reader.
   */
  static Table of(Table table, TableIdentifier name, CatalogPlanner catalog) {
    if (table.getClass() != BaseTable.class) {
      if (!(table instanceof BaseMetadataTable)) {
        catalog.fallback().leaveAlone(table.name(), table.getClass().getName());
      }
      return table;
    }
    TablePlanner planner = new TablePlanner(catalog, name);
    return ICEBERG_HAS_LABELS
        ? new Labelled((BaseTable) table, planner)
        : new PlannedTable((BaseTable) table, planner);
  }

  @Override
  public TableScan newScan() {
    return new PlannedScan(this, schema(), newContext(), planner);
  }

  @Override
  public IncrementalAppendScan newIncrementalAppendScan() {
    return new PlannedAppendScan(
        this, schema(), newContext(), super.newIncrementalAppendScan(), planner);
  }

  @Override
  public PruningReport explain(ScanRequest request) {
    return planner.catalog().embedded().explain(this, request);
  }

  private TableScanContext newContext() {
    return ImmutableTableScanContext.builder().metricsReporter(reporter()).build();
  }

  /** Spark would otherwise read the manifests itself, and never ask for a scan of ours. */
  @Override
  public boolean allowDistributedPlanning() {
    return false;
  }

  /** As {@link BaseTable} does, whose method is not inherited outside its package. */
  final Object writeReplace() {
    return SerializableTable.copyOf(this);
  }
}
