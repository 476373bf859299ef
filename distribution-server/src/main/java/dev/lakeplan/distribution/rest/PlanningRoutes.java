package dev.lakeplan.distribution.rest;

import static dev.lakeplan.distribution.server.Access.READ;

import dev.lakeplan.distribution.config.ServerConfig;
import dev.lakeplan.distribution.server.Call;
import dev.lakeplan.distribution.server.Reply;
import dev.lakeplan.distribution.server.Route;
import dev.lakeplan.distribution.server.RouteGroup;
import dev.lakeplan.distribution.upkeep.internal.ScanLog;
import dev.lakeplan.planner.PlanTask;
import dev.lakeplan.planner.ScanPlan;
import dev.lakeplan.planner.ScanPlanner;
import dev.lakeplan.planner.ScanRequest;
import dev.lakeplan.planner.core.RestRequests;
import dev.lakeplan.planner.core.internal.engine.EnginePlanner;
import dev.lakeplan.planner.core.internal.engine.Exchange;
import dev.lakeplan.planner.internal.ScanFacts;
import jakarta.inject.Inject;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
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
  private final EnginePlanner engines;
  private final ScanLog log;
  private final boolean alwaysSendStats;

  @Inject
  PlanningRoutes(
      TableSource tables,
      ScanPlanner planner,
      EnginePlanner engines,
      ScanLog log,
      ServerConfig config) {
    this.log = log;
    this.tables = tables;
    this.planner = planner;
    this.engines = engines;
    this.alwaysSendStats = config.alwaysSendStats();
  }

  @Override
  public List<Route> routes() {
    return List.of(
        route(Endpoint.V1_FETCH_TABLE_SCAN_PLAN_TASKS, this::fetch),
        route(Endpoint.V1_SUBMIT_TABLE_SCAN_PLAN, this::plan),
        route(Endpoint.V1_FETCH_TABLE_SCAN_PLAN, this::replay),
        route(Endpoint.V1_CANCEL_TABLE_SCAN_PLAN, this::cancel));
  }

  private Route route(Endpoint endpoint, BiFunction<Call, Table, Reply> action) {
    return Route.of(
        endpoint,
        READ,
        call -> {
          call.body(); // If the table is refused, an unread body would cost the connection.
          return tables.plan(call, endpoint, table -> action.apply(call, table));
        });
  }

  private Reply plan(Call call, Table table) {
    Consumer<ScanFacts.Source> observer =
        log.startPlan(call, table, () -> TableSource.nameIn(call));
    if (call.hasEngineScan()) {
      return binary(engines.plan(table, call.body(), observer));
    }
    ScanRequest.Builder scan = RestRequests.scan(call.body(), table, call.client());
    if (alwaysSendStats && scan.build().statsFields().isEmpty()) {
      scan.allStats(true);
    }
    ScanPlan plan = planner.plan(table, scan.build());
    if (plan instanceof ScanFacts.Source measured) {
      observer.accept(measured);
    }
    return new Reply.Json(plan::writeJson);
  }

  private static Reply binary(Exchange.Answer answer) {
    return new Reply.Typed(Exchange.versioned(Exchange.ANSWER_TYPE), answer::writeTo);
  }

  private Reply fetch(Call call, Table table) {
    if (call.hasEngineScan()) {
      return binary(engines.page(table, call.body()));
    }
    PlanTask task = RestRequests.planTask(call.body());
    return new Reply.Json(planner.fetch(table, task, call.client())::writeJson);
  }

  private Reply replay(Call call, Table table) {
    return new Reply.Json(
        planner.replay(table, call.variable("plan-id"), call.client())::writeJson);
  }

  /** A plan holds nothing on the server, so there is nothing to release. */
  private Reply cancel(Call call, Table table) {
    RestRequests.checkPlanId(table, call.variable("plan-id"));
    return Reply.NO_CONTENT;
  }
}
