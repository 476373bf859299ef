package dev.lakeplan.distribution.rest;

import static dev.lakeplan.distribution.server.Access.READ;

import dev.lakeplan.distribution.config.ServerConfig;
import dev.lakeplan.distribution.server.Call;
import dev.lakeplan.distribution.server.Reply;
import dev.lakeplan.distribution.server.Route;
import dev.lakeplan.distribution.server.RouteGroup;
import dev.lakeplan.planner.PlanTask;
import dev.lakeplan.planner.ScanPlanner;
import dev.lakeplan.planner.ScanRequest;
import dev.lakeplan.planner.core.RestRequests;
import java.util.List;
import org.apache.iceberg.Table;
import org.apache.iceberg.rest.Endpoint;

/** The four routes of scan planning. Each looks the table up, so none misses a finished commit. */
public final class PlanningRoutes implements RouteGroup {
  /** What a catalog that has these routes adds to its config. */
  public static final List<Endpoint> ENDPOINTS =
      List.of(
          Endpoint.V1_FETCH_TABLE_SCAN_PLAN_TASKS,
          Endpoint.V1_SUBMIT_TABLE_SCAN_PLAN,
          Endpoint.V1_FETCH_TABLE_SCAN_PLAN,
          Endpoint.V1_CANCEL_TABLE_SCAN_PLAN);

  private final TableSource tables;
  private final ScanPlanner planner;
  private final boolean alwaysSendStats;

  PlanningRoutes(TableSource tables, ScanPlanner planner, ServerConfig config) {
    this.tables = tables;
    this.planner = planner;
    this.alwaysSendStats = config.alwaysSendStats();
  }

  @Override
  public List<Route> routes() {
    return List.of(
        Route.of(Endpoint.V1_FETCH_TABLE_SCAN_PLAN_TASKS, READ, this::fetch),
        Route.of(Endpoint.V1_SUBMIT_TABLE_SCAN_PLAN, READ, this::plan),
        Route.of(Endpoint.V1_FETCH_TABLE_SCAN_PLAN, READ, this::replay),
        Route.of(Endpoint.V1_CANCEL_TABLE_SCAN_PLAN, READ, this::cancel));
  }

  private Reply plan(Call call) {
    byte[] body = call.body();
    Table table = tables.current(call);
    ScanRequest.Builder scan = RestRequests.scan(body, table, call.client());
    if (alwaysSendStats && scan.build().statsFields().isEmpty()) {
      scan.allStats(true);
    }
    return new Reply.Json(planner.plan(table, scan.build())::writeJson);
  }

  private Reply fetch(Call call) {
    PlanTask task = RestRequests.planTask(call.body());
    return new Reply.Json(planner.fetch(tables.current(call), task, call.client())::writeJson);
  }

  private Reply replay(Call call) {
    return new Reply.Json(
        planner.replay(tables.current(call), call.variable("plan-id"), call.client())::writeJson);
  }

  /** A plan holds nothing on the server, so there is nothing to release. */
  private Reply cancel(Call call) {
    RestRequests.checkPlanId(tables.current(call), call.variable("plan-id"));
    return Reply.NO_CONTENT;
  }
}
