package dev.lakeplan.planner.core;

import com.google.inject.AbstractModule;
import com.google.inject.Provides;
import com.google.inject.Singleton;
import dev.lakeplan.planner.ScanPlanner;

/** Provides the {@link ScanPlanner}. It needs a {@link PlannerConfig}. */
public final class PlannerModule extends AbstractModule {
  @Provides
  @Singleton
  ScanPlanner planner(PlannerConfig config) {
    return new ColumnarPlanner(config);
  }
}
