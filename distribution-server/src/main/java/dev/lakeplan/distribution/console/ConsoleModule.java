package dev.lakeplan.distribution.console;

import com.google.inject.AbstractModule;
import com.google.inject.multibindings.ProvidesIntoSet;
import dev.lakeplan.distribution.config.Settings;
import dev.lakeplan.distribution.rest.TableSource;
import dev.lakeplan.distribution.server.RouteGroup;
import dev.lakeplan.planner.ScanPlanner;

/** Serves the console's page, and the routes that it needs beside Iceberg's own. */
public final class ConsoleModule extends AbstractModule {
  @ProvidesIntoSet
  RouteGroup routes(TableSource tables, ScanPlanner planner, Settings settings) {
    return new ConsoleRoutes(ConsolePage.assemble(settings.frontsUpstream()), tables, planner);
  }
}
