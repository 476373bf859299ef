package dev.lakeplan.distribution.upstream;

import com.google.common.base.Ticker;
import com.google.inject.AbstractModule;
import com.google.inject.Provides;
import com.google.inject.Singleton;
import com.google.inject.multibindings.Multibinder;
import dev.lakeplan.distribution.config.Settings;
import dev.lakeplan.distribution.monitoring.StorageMeter;
import dev.lakeplan.distribution.plugin.Plugins;
import dev.lakeplan.distribution.rest.CatalogProbe;
import dev.lakeplan.distribution.rest.TableSource;
import dev.lakeplan.distribution.server.RouteGroup;
import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.iceberg.WarehouseConfig;
import dev.lakeplan.iceberg.internal.io.ConfinedStorage;
import org.apache.iceberg.CatalogProperties;

/** Serves the catalog's routes, and finds its tables, through another REST catalog. */
public final class UpstreamModule extends AbstractModule {
  @Override
  protected void configure() {
    bind(TableSource.class).to(UpstreamTables.class);
    Multibinder.newSetBinder(binder(), RouteGroup.class).addBinding().to(ForwardedRoutes.class);
  }

  @Provides
  UpstreamConfig config(Settings settings) {
    return UpstreamConfig.of(settings);
  }

  @Provides
  @Singleton
  @SuppressWarnings("CloseableProvides") // The assembly closes it.
  VendedClients clients(Plugins plugins, WarehouseConfig config) {
    return new VendedClients(plugins.storage(), config.catalogProperties());
  }

  @Provides
  TableFiles.Storage storage(
      FileIO own, WarehouseConfig config, VendedClients clients, StorageMeter meter) {
    return new TableFiles.Storage(
        new ConfinedStorage(own, config), vended -> meter.measured(clients.storage(vended)));
  }

  @Provides
  @Singleton
  PlanningDemands demands(Upstream upstream, WarehouseConfig config) {
    return new PlanningDemands(
        upstream, config.catalogProperties().get(CatalogProperties.WAREHOUSE_LOCATION));
  }

  @Provides
  @Singleton
  RecentSnapshots recentSnapshots() {
    return new RecentSnapshots(Ticker.systemTicker());
  }

  @Provides
  CatalogProbe probe(Upstream upstream) {
    return upstream::probe;
  }
}
