package dev.lakeplan.lookahead.iceberg;

import com.google.inject.AbstractModule;
import com.google.inject.Provides;
import com.google.inject.Singleton;
import dev.lakeplan.planner.ScanPlanner;

/** Provides {@link IcebergLogs}. It needs a {@link ScanPlanner}. */
public final class LookaheadModule extends AbstractModule {
  @Provides
  @Singleton
  IcebergLogs logs(ScanPlanner planner) {
    return new IcebergLogs(planner);
  }
}
