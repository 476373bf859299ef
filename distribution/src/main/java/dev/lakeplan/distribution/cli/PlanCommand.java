package dev.lakeplan.distribution.cli;

import dev.lakeplan.distribution.assembly.Assembly;
import dev.lakeplan.distribution.demo.DemoTable;
import dev.lakeplan.format.FormatTable;
import dev.lakeplan.format.SplitPlan;
import dev.lakeplan.format.SplitRequest;
import dev.lakeplan.planner.Filter;
import dev.lakeplan.planner.InvalidScanException;
import dev.lakeplan.planner.PruningReport;
import dev.lakeplan.planner.ScanPlan;
import dev.lakeplan.planner.ScanPlanner;
import dev.lakeplan.planner.ScanRequest;
import dev.lakeplan.planner.internal.Spelling;
import java.io.IOException;
import java.math.BigInteger;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "plan", description = "Lists the files that a scan of a table has to read.")
final class PlanCommand implements Callable<Integer> {
  private static final Pattern SNAPSHOT_ID = Pattern.compile("-?\\d+");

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
      chooseSnapshot(scan, table, snapshot);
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

  /** As in Iceberg, a branch is read by the table's schema, and the past by its own. */
  private static void chooseSnapshot(ScanRequest.Builder scan, Table table, String name) {
    SnapshotRef ref = table.refs().get(name);
    if (ref != null) {
      scan.snapshot(ref.snapshotId()).useSnapshotSchema(ref.isTag());
    } else if (SNAPSHOT_ID.matcher(name).matches()
        && new BigInteger(name).bitLength() < Long.SIZE) {
      scan.snapshot(Long.parseLong(name)).useSnapshotSchema(true);
    } else {
      String hint =
          Spelling.nearest(name, table.refs().keySet())
              .map(". Did you mean %s?"::formatted)
              .orElse("");
      throw new InvalidScanException("No snapshot, branch or tag is named " + name + hint);
    }
  }
}
