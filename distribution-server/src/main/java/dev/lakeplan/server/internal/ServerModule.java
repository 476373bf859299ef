package dev.lakeplan.server.internal;

import com.google.inject.AbstractModule;
import com.google.inject.Module;
import com.google.inject.Provides;
import com.google.inject.Singleton;
import com.google.inject.util.Modules;
import dev.lakeplan.batch.Workspace;
import dev.lakeplan.distribution.access.BearerGuard;
import dev.lakeplan.distribution.access.NamespaceLimits;
import dev.lakeplan.distribution.assembly.internal.AssemblyExtension;
import dev.lakeplan.distribution.config.AccessConfig;
import dev.lakeplan.distribution.config.Secrets;
import dev.lakeplan.distribution.config.ServerConfig;
import dev.lakeplan.distribution.config.Settings;
import dev.lakeplan.distribution.console.ConsoleModule;
import dev.lakeplan.distribution.monitoring.MonitoringModule;
import dev.lakeplan.distribution.rest.CatalogModule;
import dev.lakeplan.distribution.rest.CatalogProbe;
import dev.lakeplan.distribution.rest.Readiness;
import dev.lakeplan.distribution.rest.RestModule;
import dev.lakeplan.distribution.rest.ServiceRoutes;
import dev.lakeplan.distribution.rest.internal.ScanReports;
import dev.lakeplan.distribution.server.HttpServer;
import dev.lakeplan.distribution.server.RequestListener;
import dev.lakeplan.distribution.server.Route;
import dev.lakeplan.distribution.server.RouteGroup;
import dev.lakeplan.distribution.server.RouteTable;
import dev.lakeplan.distribution.upkeep.internal.UpkeepModule;
import dev.lakeplan.distribution.upstream.UpstreamModule;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Provides the {@link HttpServer}, with the routes of every {@link RouteGroup}. */
public final class ServerModule extends AbstractModule implements AssemblyExtension {
  @Override
  public Module module(Settings settings) {
    return Modules.combine(
        this,
        new RestModule(),
        settings.frontsUpstream() ? new UpstreamModule() : new CatalogModule(),
        new MonitoringModule(),
        new UpkeepModule(),
        new ConsoleModule());
  }

  @Provides
  @Singleton
  Readiness readiness(CatalogProbe probe, Secrets secrets) {
    return new Readiness(probe, secrets);
  }

  @Provides
  @Singleton
  RouteTable routes(
      Set<RouteGroup> groups, Readiness readiness, ScanReports reports, Settings settings) {
    NamespaceLimits limits =
        new NamespaceLimits(
            settings.frontsUpstream()
                ? Optional.empty()
                : Optional.of(settings.warehouse().location()));
    List<Route> routes = new ArrayList<>();
    groups.forEach(group -> routes.addAll(group.routes()));
    routes.addAll(new ServiceRoutes(readiness).routes());
    routes.replaceAll(reports::around);
    routes.replaceAll(limits::around);
    return new RouteTable(routes);
  }

  @Provides
  @Singleton
  @SuppressWarnings("CloseableProvides") // The assembly closes it.
  HttpServer server(
      ServerConfig config,
      AccessConfig access,
      RouteTable routes,
      Secrets secrets,
      Workspace workspace,
      Set<RequestListener> listeners) {
    HttpServer server =
        new HttpServer(config, access.tls(), BearerGuard.of(access), routes, secrets);
    server.report(listeners);
    server.spoolIn(workspace.spillFolder());
    return server;
  }
}
