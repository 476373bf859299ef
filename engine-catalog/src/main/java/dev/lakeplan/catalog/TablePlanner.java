package dev.lakeplan.catalog;

import dev.lakeplan.iceberg.internal.avro.AvroCursor;
import dev.lakeplan.planner.core.internal.engine.EngineScan;
import dev.lakeplan.planner.core.internal.engine.Exchange;
import dev.lakeplan.planner.core.internal.engine.PlanHead;
import dev.lakeplan.planner.core.internal.tasks.PageReader;
import java.util.List;
import java.util.function.Supplier;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.metrics.ScanMetrics;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Plans the scans of one table with Lakeplan, or else with Iceberg. */
record TablePlanner(CatalogPlanner catalog, TableIdentifier name) {
  private static final Logger LOG = LoggerFactory.getLogger(LakeplanCatalog.class);

  /** Reads the plan's first page now, and the others as its tasks are taken. */
  CloseableIterable<FileScanTask> plan(FrozenScan scan, ScanMetrics metrics) {
    try {
      return planWithLakeplan(scan, metrics);
    } catch (RuntimeException | LinkageError e) {
      scan.checkFilter();
      catalog.fallback().allow(scan.table().name(), e);
      return CloseableIterable.whenComplete(
          scan.stock().apply(metrics), () -> catalog.log().plannedByIceberg(scan, metrics));
    }
  }

  private CloseableIterable<FileScanTask> planWithLakeplan(FrozenScan scan, ScanMetrics metrics) {
    Planner planner = catalog.planner();
    EngineScan request = scan.resolve(catalog.pageSize());
    TaskMaker tasks = new TaskMaker(scan, request.scan().condition());
    PageReader reader = new PageReader(tasks::partitionType, tasks::task);
    AvroCursor answer = Exchange.open(planner.plan(name, scan.table(), request.planRequest()));
    PlanHead head = PlanHead.read(answer);
    List<FileScanTask> first = reader.read(answer);
    List<Supplier<List<FileScanTask>>> others =
        head.otherPages().stream()
            .<Supplier<List<FileScanTask>>>map(
                ranges ->
                    () ->
                        reader.read(
                            Exchange.open(
                                planner.page(
                                    name, scan.table(), request.pageRequest(head, ranges)))))
            .toList();
    catalog.fallback().counts().plannedBy(planner);
    LOG.info(
        "Lakeplan planned {} of {} files of {} {}",
        head.dataFiles().returned(),
        head.dataFiles().returned() + head.dataFiles().skipped(),
        scan.table().name(),
        planner instanceof ServerPlanner ? "on its server" : "in this process");
    report(head, metrics);
    return new PlannedTasks(
        first,
        others,
        metrics,
        failure -> {
          catalog.fallback().allow(scan.table().name(), failure);
          return scan.stock().apply(ScanMetrics.noop());
        });
  }

  private static void report(PlanHead head, ScanMetrics metrics) {
    metrics
        .totalDataManifests()
        .increment(head.dataManifests().returned() + head.dataManifests().skipped());
    metrics.scannedDataManifests().increment(head.dataManifests().returned());
    metrics.skippedDataManifests().increment(head.dataManifests().skipped());
    metrics
        .totalDeleteManifests()
        .increment(head.deleteManifests().returned() + head.deleteManifests().skipped());
    metrics.scannedDeleteManifests().increment(head.deleteManifests().returned());
    metrics.skippedDeleteManifests().increment(head.deleteManifests().skipped());
    metrics.skippedDataFiles().increment(head.dataFiles().skipped());
  }
}
