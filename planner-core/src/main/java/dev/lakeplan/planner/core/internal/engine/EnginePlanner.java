package dev.lakeplan.planner.core.internal.engine;

import dev.lakeplan.iceberg.internal.avro.ByteSink;
import dev.lakeplan.planner.PruningReport;
import dev.lakeplan.planner.PruningStage;
import dev.lakeplan.planner.ScanRequest;
import dev.lakeplan.planner.core.internal.MemoryBudget;
import dev.lakeplan.planner.core.internal.index.ManifestIndex;
import dev.lakeplan.planner.core.internal.json.JsonFields;
import dev.lakeplan.planner.core.internal.scan.Page;
import dev.lakeplan.planner.core.internal.scan.PageBinary;
import dev.lakeplan.planner.core.internal.scan.Planning;
import dev.lakeplan.planner.core.internal.scan.PruningFunnel;
import dev.lakeplan.planner.core.internal.scan.PruningTotals;
import dev.lakeplan.planner.core.internal.scan.Scan;
import dev.lakeplan.planner.core.internal.scan.Selection;
import dev.lakeplan.planner.core.internal.scan.Tokens;
import dev.lakeplan.planner.internal.ScanFacts;
import java.util.List;
import java.util.function.Consumer;
import org.apache.iceberg.Table;

/** Answers the requests of an {@link EngineScan}. It is safe for concurrent use. */
public final class EnginePlanner {
  private final ManifestIndex index;
  private final List<PruningStage> stages;
  private final PruningTotals totals;

  /** Creates a planner on an index that it does not own. */
  public EnginePlanner(ManifestIndex index, List<PruningStage> stages, PruningTotals totals) {
    this.index = index;
    this.stages = stages;
    this.totals = totals;
  }

  /**
   * Plans a scan. The answer is a {@link PlanHead} and the first page.
   *
   * @param observer is given the plan before it is answered
   */
  public Exchange.Answer plan(Table table, byte[] request, Consumer<ScanFacts.Source> observer) {
    EngineScan scan = EngineScan.read(JsonFields.of(request, "The plan request"), table);
    Planning planning = planning(table, scan);
    Planning.Outline plan = planning.outline(scan.pageSize(), totals);
    observer.accept(plan.facts());
    ByteSink head = new ByteSink();
    new PlanHead(
            plan.pruned().manifests(),
            planning.deleteManifests(),
            plan.pruned().files(),
            plan.exact(),
            plan.rest())
        .write(head);
    return answer(head.toArray(), plan.first(), scan);
  }

  /** Reads one of a plan's other pages. */
  public Exchange.Answer page(Table table, byte[] request) {
    JsonFields json = JsonFields.of(request, "The tasks request");
    EngineScan scan = EngineScan.read(json, table);
    Page page =
        planning(table, scan)
            .fetch(
                Tokens.readRanges(json.required(EngineScan.RANGES)),
                json.flag(EngineScan.EXACT, false));
    return answer(new byte[0], page, scan);
  }

  /** Counts what each stage removes from a scan. */
  public PruningReport explain(Table table, ScanRequest request) {
    return PruningFunnel.of(
        index, new Selection(Scan.of(table, request), table, stages, index, false));
  }

  private Planning planning(Table table, EngineScan scan) {
    boolean asIceberg = scan.mustPruneAsIceberg();
    return new Planning(
        index, new Selection(scan.scan(), table, asIceberg ? List.of() : stages, index, asIceberg));
  }

  private static Exchange.Answer answer(byte[] head, Page page, EngineScan scan) {
    return Exchange.checksummed(
        out -> {
          // Taken before the first byte, while a refusal can still be sent.
          try (MemoryBudget.Lease lease = page.holdStats()) {
            out.write(head);
            PageBinary.write(page, !scan.ignoresResiduals(), out);
          }
        });
  }
}
