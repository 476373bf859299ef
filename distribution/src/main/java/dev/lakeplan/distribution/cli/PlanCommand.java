package dev.lakeplan.distribution.cli;

import dev.lakeplan.distribution.assembly.Assembly;
import dev.lakeplan.distribution.demo.DemoTable;
import dev.lakeplan.distribution.rest.SnapshotChoice;
import dev.lakeplan.format.FormatTable;
import dev.lakeplan.format.SplitPlan;
import dev.lakeplan.format.SplitRequest;
import dev.lakeplan.planner.Filter;
import dev.lakeplan.planner.PruningReport;
import dev.lakeplan.planner.ScanPlan;
import dev.lakeplan.planner.ScanPlanner;
import dev.lakeplan.planner.ScanRequest;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "plan", description = "Lists the files that a scan of a table has to read.")
final class PlanCommand implements Callable<Integer> {

  private final Session session;

  @Option(
      names = "--where",
      paramLabel = "EXPR",
      description = "A filter, such as \"" + DemoTable.FILTER + "\".")
  private @Nullable String where;

  @Option(
      names = "--snapshot",
      paramLabel = "ID|REF",
      description = "A snapshot id, branch or tag. Default: the current snapshot")
  private @Nullable String snapshot;

  @Option(names = "--ignore-case", description = "Match column names in any case.")
  private boolean ignoreCase;

  @Option(names = "--explain", description = "Show what each pruning stage removed.")
  private boolean explain;

  @Mixin private final TableOptions options = new TableOptions();

  PlanCommand(Session session) {
    this.session = session;
  }

  @Override
  public Integer call() throws IOException {
    Filter filter = Usage.filter(where);
    try (Assembly assembly = session.open(options)) {
      Optional<FormatTable> other = options.inOtherFormat(assembly);
      if (other.isPresent()) {
        planSplits(other.get(), filter);
      } else {
        planFiles(options.latestFrom(assembly).get(), filter, assembly.get(ScanPlanner.class));
      }
    }
    return ExitCode.OK;
  }

  private void planSplits(FormatTable table, Filter filter) throws IOException {
    SplitPlan plan =
        table.plan(new SplitRequest(filter, Optional.ofNullable(snapshot), !ignoreCase, explain));
    if (options.json) {
      PlanJson.write(plan, session.out());
    } else {
      String location = options.location().orElseThrow().toString();
      SplitPlanText.write(table.name(), location, plan, session.out());
    }
  }

  private void planFiles(Table table, Filter filter, ScanPlanner planner) throws IOException {
    ScanRequest.Builder scan = ScanRequest.builder().caseSensitive(!ignoreCase).filter(filter);
    if (snapshot != null) {
      SnapshotChoice.of(table, snapshot).applyTo(scan);
    }
    ScanRequest request = scan.build();
    ScanPlan plan = planner.plan(table, request);
    Optional<PruningReport> report =
        explain ? Optional.of(planner.explain(table, request)) : Optional.empty();
    if (options.json) {
      PlanJson.write(
          plan, task -> planner.fetch(table, task, request.client()), report, session.out());
    } else {
      PlanText.write(table, plan, report, session.out());
    }
  }
}
