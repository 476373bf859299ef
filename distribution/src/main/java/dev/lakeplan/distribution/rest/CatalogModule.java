package dev.lakeplan.distribution.rest;

import com.google.inject.AbstractModule;
import com.google.inject.Provides;
import com.google.inject.multibindings.ProvidesIntoSet;
import dev.lakeplan.distribution.config.ServerConfig;
import dev.lakeplan.distribution.server.Access;
import dev.lakeplan.distribution.server.Call;
import dev.lakeplan.distribution.server.Route;
import dev.lakeplan.distribution.server.RouteGroup;
import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.iceberg.WarehouseConfig;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.rest.Endpoint;
import org.apache.iceberg.rest.responses.ConfigResponse;

/** Serves the catalog's routes from the {@link Warehouse}. */
public final class CatalogModule extends AbstractModule {
  @Provides
  TableSource tables(Warehouse warehouse) {
    return new TableSource() {
      @Override
      public Table current(Call call) {
        return warehouse.current(Names.table(call));
      }

      @Override
      public Table writable(Call call) {
        return warehouse.tables().loadTable(Names.table(call));
      }
    };
  }

  @Provides
  CatalogProbe probe(Warehouse warehouse) {
    return () -> warehouse.namespaces().namespaceExists(Namespace.of("lakeplan-readiness"));
  }

  @ProvidesIntoSet
  RouteGroup routes(Warehouse warehouse, WarehouseConfig warehouseConfig, ServerConfig config) {
    LocationRules locations = new LocationRules(warehouse, warehouseConfig.location());
    List<Route> routes = new ArrayList<>();
    routes.addAll(new TableRoutes(warehouse, locations, config).routes());
    routes.addAll(new ViewRoutes(warehouse, locations).routes());
    routes.addAll(new NamespaceRoutes(warehouse.namespaces()).routes());
    ConfigResponse advertised =
        ConfigResponse.builder()
            .withEndpoints(
                Stream.concat(
                        PlanningRoutes.ENDPOINTS.stream(),
                        routes.stream().map(route -> Endpoint.create(route.method(), route.path())))
                    .toList())
            .build();
    routes.add(new Route("GET", "/v1/config", Access.READ, call -> RestJson.reply(advertised)));
    return () -> routes;
  }
}
