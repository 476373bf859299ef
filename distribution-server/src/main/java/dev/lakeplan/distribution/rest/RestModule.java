package dev.lakeplan.distribution.rest;

import com.google.inject.AbstractModule;
import com.google.inject.Provides;
import com.google.inject.multibindings.Multibinder;
import dev.lakeplan.distribution.server.RouteGroup;
import dev.lakeplan.manifestsort.ManifestCompactor;
import dev.lakeplan.planner.ScanPlanner;
import dev.lakeplan.shards.iceberg.ShardedFiles;

/** Provides the routes that read and rewrite the tables of any {@link TableSource}. */
public final class RestModule extends AbstractModule {
  @Override
  protected void configure() {
    Multibinder<RouteGroup> routes = Multibinder.newSetBinder(binder(), RouteGroup.class);
    routes.addBinding().to(PlanningRoutes.class);
    routes.addBinding().to(MaintenanceRoutes.class);
    routes.addBinding().to(CleanupRoutes.class);
    routes.addBinding().to(UpkeepRoutes.class);
    routes.addBinding().to(HealthRoutes.class);
    routes.addBinding().to(TailRoutes.class);
  }

  @Provides
  TableInspection.Maker inspections(
      ManifestCompactor compactor, ShardedFiles shards, ScanPlanner planner) {
    return new TableInspection.Maker(compactor, shards, planner);
  }
}
