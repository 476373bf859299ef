package dev.lakeplan.distribution.rest;

import com.google.inject.AbstractModule;
import com.google.inject.Provides;
import com.google.inject.Singleton;
import dev.lakeplan.distribution.config.Secrets;
import dev.lakeplan.distribution.config.ServerConfig;
import dev.lakeplan.distribution.server.HttpServer;
import dev.lakeplan.distribution.server.Route;
import dev.lakeplan.distribution.server.RouteTable;
import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.iceberg.WarehouseConfig;
import dev.lakeplan.lookahead.iceberg.IcebergLogs;
import dev.lakeplan.manifestsort.ManifestCompactor;
import dev.lakeplan.planner.ScanPlanner;
import dev.lakeplan.shards.iceberg.ShardedFiles;
import java.util.ArrayList;
import java.util.List;

/** Provides the {@link HttpServer} and its {@link RouteTable}. */
public final class RestModule extends AbstractModule {
  @Provides
  TableInspection.Maker inspections(
      ManifestCompactor compactor, ShardedFiles shards, ScanPlanner planner) {
    return new TableInspection.Maker(compactor, shards, planner);
  }

  @Provides
  @Singleton
  RouteTable routes(
      Warehouse warehouse,
      WarehouseConfig warehouseConfig,
      ScanPlanner planner,
      ServerConfig config,
      ManifestCompactor compactor,
      IcebergLogs logs,
      TableInspection.Maker inspections) {
    LocationRules locations = new LocationRules(warehouse, warehouseConfig.location());
    List<Route> routes = new ArrayList<>();
    routes.addAll(new PlanningRoutes(warehouse, planner, config).routes());
    routes.addAll(new TableRoutes(warehouse, locations, config).routes());
    routes.addAll(new ViewRoutes(warehouse, locations).routes());
    routes.addAll(new NamespaceRoutes(warehouse.namespaces()).routes());
    routes.addAll(new ServiceRoutes(routes).routes());
    routes.addAll(new ManifestRoutes(warehouse, compactor, inspections).routes());
    routes.addAll(new TailRoutes(warehouse, logs).routes());
    return new RouteTable(routes);
  }

  @Provides
  @Singleton
  @SuppressWarnings("CloseableProvides") // Whoever makes the injector closes it.
  HttpServer server(ServerConfig config, RouteTable routes, Secrets secrets) {
    return new HttpServer(config, routes, secrets);
  }
}
