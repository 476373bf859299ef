package dev.lakeplan.distribution.monitoring;

import com.google.inject.AbstractModule;
import com.google.inject.Provides;
import com.google.inject.Singleton;
import com.google.inject.multibindings.ProvidesIntoSet;
import dev.lakeplan.distribution.server.RequestListener;
import dev.lakeplan.distribution.server.RouteGroup;
import dev.lakeplan.distribution.warm.IndexKeeper;
import dev.lakeplan.distribution.warm.WarmModule;
import dev.lakeplan.planner.ScanPlanner;
import java.util.List;

/** Serves the metrics, and installs what keeps tables indexed. Only a server asks for either. */
public final class MonitoringModule extends AbstractModule {
  @Override
  protected void configure() {
    install(new WarmModule());
  }

  @Provides
  @Singleton
  @SuppressWarnings("CloseableProvides") // The assembly closes it.
  Metrics metrics(ScanPlanner planner, StorageMeter storage, IndexKeeper keeper) {
    return new Metrics(planner, storage, keeper);
  }

  @ProvidesIntoSet
  RouteGroup routes(Metrics metrics) {
    return () -> List.of(metrics.route());
  }

  @ProvidesIntoSet
  RequestListener requestTimer(Metrics metrics) {
    return metrics.requestTimer();
  }
}
