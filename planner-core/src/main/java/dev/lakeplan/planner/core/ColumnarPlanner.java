package dev.lakeplan.planner.core;

import dev.lakeplan.planner.Client;
import dev.lakeplan.planner.Filter;
import dev.lakeplan.planner.PlanTask;
import dev.lakeplan.planner.PlannerStatistics;
import dev.lakeplan.planner.PruningReport;
import dev.lakeplan.planner.PruningStage;
import dev.lakeplan.planner.ScanPlan;
import dev.lakeplan.planner.ScanPlanner;
import dev.lakeplan.planner.ScanRequest;
import dev.lakeplan.planner.SnapshotDiff;
import dev.lakeplan.planner.TaskPage;
import dev.lakeplan.planner.core.internal.engine.EnginePlanner;
import dev.lakeplan.planner.core.internal.index.ManifestIndex;
import dev.lakeplan.planner.core.internal.scan.ChangePlanning;
import dev.lakeplan.planner.core.internal.scan.PlanIds;
import dev.lakeplan.planner.core.internal.scan.Planning;
import dev.lakeplan.planner.core.internal.scan.PruningFunnel;
import dev.lakeplan.planner.core.internal.scan.PruningTotals;
import dev.lakeplan.planner.core.internal.scan.Scan;
import dev.lakeplan.planner.core.internal.scan.ScanManifests;
import dev.lakeplan.planner.core.internal.scan.Selection;
import dev.lakeplan.planner.core.internal.scan.Tokens;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.iceberg.Table;

/**
 * Plans scans from a columnar index of the tables' manifests, which it builds as it goes. Keep one
 * for the life of the process: it serves any number of tables, and is safe for concurrent use.
 *
 * <pre>{@code
 * try (ScanPlanner planner = new ColumnarPlanner(PlannerConfig.defaults())) {
 *   for (FileScanTask task : planner.plan(table, ScanRequest.where("amount > 100")).tasks()) {
 *     System.out.println(task.file().location());
 *   }
 * }
 * }</pre>
 */
public final class ColumnarPlanner implements ScanPlanner {
  private final ManifestIndex index;
  private final List<PruningStage> stages;
  private final int batchSize;
  private final PruningTotals totals = new PruningTotals();

  /**
   * Creates a planner with an empty index in memory. It reads each table's files through that
   * table's own {@code FileIO}.
   *
   * @param config the batch size, the limits of the index, and any added pruning stages
   */
  public ColumnarPlanner(PlannerConfig config) {
    this.index =
        new ManifestIndex(config.memoryBytes(), config.cacheDirectory(), config.cacheBytes());
    this.stages = config.stages();
    this.batchSize = config.batchSize();
  }

  @Override
  public ScanPlan plan(Table table, ScanRequest request) {
    return planning(table, Scan.of(table, request)).plan(batchSize, totals);
  }

  @Override
  public TaskPage fetch(Table table, PlanTask task, Client client) {
    Tokens.Decoded token = Tokens.decode(task, table, client);
    return planning(table, token.scan()).fetch(token.ranges(), token.exact());
  }

  @Override
  public ScanPlan replay(Table table, String planId, Client client) {
    return planning(table, PlanIds.decode(planId, table, client)).plan(batchSize, totals);
  }

  private Planning planning(Table table, Scan scan) {
    return new Planning(index, selection(table, scan));
  }

  /** A Java client that may write does not say what its scan is for. */
  private Selection selection(Table table, Scan scan) {
    return new Selection(scan, table, stages, index, scan.client() == Client.JAVA);
  }

  /** A planner for the catalog jar's requests, with this one's index, stages and totals. */
  EnginePlanner forEngines() {
    return new EnginePlanner(index, stages, totals);
  }

  @Override
  public PruningReport explain(Table table, ScanRequest request) {
    return PruningFunnel.of(index, selection(table, Scan.of(table, request)));
  }

  @Override
  public Supplier<SnapshotDiff> changes(Table table, long snapshotId, Filter filter) {
    Scan scan = Scan.of(table, ScanRequest.builder().snapshot(snapshotId).filter(filter).build());
    ChangePlanning planning = new ChangePlanning(index, selection(table, scan), batchSize);
    planning.readAhead();
    return planning::compare;
  }

  @Override
  public void index(Table table) throws InterruptedException {
    new ScanManifests(index, Scan.of(table, ScanRequest.builder().build())).warm();
  }

  @Override
  public PlannerStatistics statistics() {
    return totals.with(index.statistics());
  }

  @Override
  public Map<String, Long> filesSkippedByStage() {
    return totals.byStage();
  }

  @Override
  public void close() {
    index.close();
  }
}
