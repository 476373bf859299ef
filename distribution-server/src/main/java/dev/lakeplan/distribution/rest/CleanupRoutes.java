package dev.lakeplan.distribution.rest;

import com.google.inject.Inject;
import dev.lakeplan.batch.Progress;
import dev.lakeplan.batch.Workspace;
import dev.lakeplan.cleanup.CleanRequest;
import dev.lakeplan.cleanup.ExpireRequest;
import dev.lakeplan.distribution.assembly.internal.TableFinder;
import dev.lakeplan.distribution.rest.internal.CleanArguments;
import dev.lakeplan.distribution.rest.internal.ExpireArguments;
import dev.lakeplan.distribution.server.Access;
import dev.lakeplan.distribution.server.Call;
import dev.lakeplan.distribution.server.Reply;
import dev.lakeplan.distribution.server.Route;
import dev.lakeplan.distribution.server.RouteGroup;
import dev.lakeplan.distribution.upkeep.internal.Toolkits;
import dev.lakeplan.format.FormatTable;
import dev.lakeplan.upkeep.Upkeep;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.rest.ResourcePaths;

/** The routes of the commands {@code tables}, {@code expire}, {@code clean} and {@code upkeep}. */
record CleanupRoutes(
    RouteTables tables,
    TableFinder finder,
    Toolkits toolkits,
    Workspace workspace,
    MaintenanceTurn turn)
    implements RouteGroup {
  record RoundArguments(boolean dryRun) {}

  @Inject
  CleanupRoutes {}

  /** An upstream shows each caller its own tables, so the server cannot list them for all. */
  @Override
  public List<Route> routes() {
    List<Route> routes = new ArrayList<>();
    routes.add(new Route("POST", ResourcePaths.V1_TABLE + "/expire", Access.WRITE, this::expire));
    routes.add(new Route("POST", ResourcePaths.V1_TABLE + "/clean", Access.WRITE, this::clean));
    routes.add(new Route("POST", ResourcePaths.V1_TABLE + "/upkeep", Access.WRITE, this::upkeep));
    if (!tables.settings().frontsUpstream()) {
      routes.add(new Route("GET", "/v1/{prefix}/tables", Access.READ, this::list));
    }
    return routes;
  }

  private Reply expire(Call call) {
    ExpireRequest request = ReportJson.read(call, ExpireArguments.class).toRequest();
    FormatTable table = tables.ofServer(call, !request.dryRun());
    return turn.answer(() -> table.cleanup().expire(request, workspace, Progress.NONE));
  }

  /** Even a dry run needs the right to write, since it shows what the table's folder holds. */
  private Reply clean(Call call) {
    CleanRequest request = ReportJson.read(call, CleanArguments.class).toRequest();
    FormatTable table = tables.ofServer(call, true);
    return turn.answer(() -> table.cleanup().clean(request, workspace, Progress.NONE));
  }

  private Reply upkeep(Call call) {
    boolean dryRun = ReportJson.read(call, RoundArguments.class).dryRun();
    FormatTable table = toolkits.forServer(tables.ofServer(call, !dryRun));
    Upkeep upkeep = toolkits.upkeep();
    return turn.answer(
        () -> dryRun ? upkeep.dryRun(table, Progress.NONE) : upkeep.run(table, Progress.NONE));
  }

  /** A caller's pattern is only ever one of names, and never a folder. */
  private Reply list(Call call) {
    call.checkQueryNames(List.of("pattern"));
    List<TableFinder.Found> found =
        tables.iceberg().list(tables.warehouse().get(), call.query("pattern").orElse("*")).stream()
            .map(finder::named)
            .toList();
    return turn.answer(() -> Map.of("tables", toolkits.healthOf(found, Progress.NONE)));
  }
}
