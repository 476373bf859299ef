package dev.lakeplan.distribution.rest;

import dev.lakeplan.batch.Progress;
import dev.lakeplan.batch.ThreadRunner;
import dev.lakeplan.batch.Workspace;
import dev.lakeplan.cleanup.CleanableTable.Hold;
import dev.lakeplan.distribution.rest.internal.IndexArguments;
import dev.lakeplan.distribution.server.Access;
import dev.lakeplan.distribution.server.Call;
import dev.lakeplan.distribution.server.Reply;
import dev.lakeplan.distribution.server.Route;
import dev.lakeplan.distribution.server.RouteGroup;
import dev.lakeplan.distribution.upkeep.internal.Toolkits;
import dev.lakeplan.manifestsort.ManifestCompactor;
import dev.lakeplan.manifestsort.PassRequest;
import dev.lakeplan.manifestsort.iceberg.IcebergManifests;
import dev.lakeplan.valueindex.IndexRequest;
import dev.lakeplan.valueindex.ValueIndexer;
import jakarta.inject.Inject;
import java.util.List;
import java.util.function.Function;
import org.apache.iceberg.Table;
import org.apache.iceberg.rest.ResourcePaths;

/** The routes that inspect a table, rewrite its manifests and index its values. */
record MaintenanceRoutes(
    RouteTables tables,
    ManifestCompactor compactor,
    TableInspection.Maker inspections,
    Toolkits toolkits,
    Workspace workspace,
    MaintenanceTurn turn)
    implements RouteGroup {
  @Inject
  MaintenanceRoutes {}

  @Override
  public List<Route> routes() {
    return List.of(
        new Route(
            "POST", ResourcePaths.V1_TABLE + "/compact-manifests", Access.WRITE, this::compact),
        new Route("POST", ResourcePaths.V1_TABLE + "/index", Access.WRITE, this::index),
        new Route("GET", ResourcePaths.V1_TABLE + "/inspect", Access.READ, this::inspect));
  }

  private Reply compact(Call call) {
    PassArguments arguments = ReportJson.read(call, PassArguments.class);
    PassRequest request = arguments.toRequest();
    return run(
        call, arguments.dryRun(), table -> compactor.run(IcebergManifests.of(table), request));
  }

  private Reply index(Call call) {
    IndexArguments arguments = ReportJson.read(call, IndexArguments.class);
    IndexRequest request = arguments.toRequest();
    return run(
        call,
        arguments.dryRun(),
        table -> ValueIndexer.run(table, request, new ThreadRunner(workspace), Progress.NONE));
  }

  private Reply run(Call call, boolean dryRun, Function<Table, Object> job) {
    Table table = dryRun ? tables.source().current(call) : tables.source().writable(call);
    return turn.answer(
        () ->
            (dryRun ? Hold.NONE : tables.ofCaller(call, table).hold())
                .during(() -> job.apply(table)));
  }

  private Reply inspect(Call call) {
    Table table = tables.source().current(call);
    return turn.answer(
        () ->
            inspections
                .of(table, Progress.NONE)
                .withUpkeep(toolkits.upkeep(), tables.ofCaller(call, table), Progress.NONE));
  }
}
