package dev.lakeplan.distribution.cli;

import dev.lakeplan.distribution.assembly.Assembly;
import dev.lakeplan.distribution.config.Settings;
import dev.lakeplan.distribution.demo.DemoTable;
import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.planner.Filter;
import dev.lakeplan.planner.InvalidScanException;
import dev.lakeplan.planner.PruningReport;
import dev.lakeplan.planner.ScanPlan;
import dev.lakeplan.planner.ScanPlanner;
import dev.lakeplan.planner.ScanRequest;
import dev.lakeplan.planner.core.internal.Spelling;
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
import picocli.CommandLine.Parameters;

@Command(name = "plan", description = "Lists the files that a scan of a table has to read.")
final class PlanCommand implements Callable<Integer> {
  private static final Pattern SNAPSHOT_ID = Pattern.compile("-?\\d+");

  private final Session session;

  @Parameters(paramLabel = "TABLE", description = "The table, such as demo.orders.")
  private String tableName = "";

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

  @Option(names = "--json", description = "Print one JSON object, with tasks as REST has them.")
  private boolean json;

  @Mixin private final WarehouseOptions options = new WarehouseOptions();

  PlanCommand(Session session) {
    this.session = session;
  }

  @Override
  public Integer call() throws IOException {
    Settings settings = session.loadSettings(options, new Flags());
    ScanRequest.Builder scan = ScanRequest.builder().caseSensitive(!ignoreCase);
    if (where != null) {
      scan.filter(parse(where));
    }
    Tables.checkWarehouseExists(settings.warehouse());
    try (Assembly assembly = new Assembly(settings, session.plugins())) {
      Table table = Tables.find(assembly.get(Warehouse.class), tableName);
      if (snapshot != null) {
        chooseSnapshot(scan, table, snapshot);
      }
      ScanPlanner planner = assembly.get(ScanPlanner.class);
      ScanRequest request = scan.build();
      ScanPlan plan = planner.plan(table, request);
      Optional<PruningReport> report =
          explain ? Optional.of(planner.explain(table, request)) : Optional.empty();
      if (json) {
        PlanJson.write(
            plan, task -> planner.fetch(table, task, request.client()), report, session.out());
      } else {
        PlanText.write(table, plan, report, session.out());
      }
    }
    return ExitCode.OK;
  }

  private static Filter parse(String filter) {
    // Java puts this character for bytes that the locale cannot decode. The plan would miss files.
    if (filter.indexOf('\uFFFD') >= 0) {
      throw new InvalidScanException(
          "The filter holds characters that this locale cannot decode. Set LC_ALL=C.UTF-8");
    }
    return Filter.parse(filter);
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
