package dev.lakeplan.distribution.assembly;

import com.google.inject.AbstractModule;
import com.google.inject.Provides;
import com.google.inject.Singleton;
import com.google.inject.multibindings.Multibinder;
import dev.lakeplan.distribution.config.Secrets;
import dev.lakeplan.distribution.config.ServerConfig;
import dev.lakeplan.distribution.rest.ServiceRoutes;
import dev.lakeplan.distribution.server.HttpServer;
import dev.lakeplan.distribution.server.RequestListener;
import dev.lakeplan.distribution.server.Route;
import dev.lakeplan.distribution.server.RouteGroup;
import dev.lakeplan.distribution.server.RouteTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Provides the {@link HttpServer}, with the routes of every {@link RouteGroup}. */
final class ServerModule extends AbstractModule {
  @Override
  protected void configure() {
    Multibinder.newSetBinder(binder(), RequestListener.class);
  }

  @Provides
  @Singleton
  RouteTable routes(Set<RouteGroup> groups) {
    List<Route> routes = new ArrayList<>();
    groups.forEach(group -> routes.addAll(group.routes()));
    routes.addAll(new ServiceRoutes().routes());
    return new RouteTable(routes);
  }

  @Provides
  @Singleton
  @SuppressWarnings("CloseableProvides") // The assembly closes it.
  HttpServer server(
      ServerConfig config, RouteTable routes, Secrets secrets, Set<RequestListener> listeners) {
    HttpServer server = new HttpServer(config, routes, secrets);
    server.report(listeners);
    return server;
  }
}
