package dev.lakeplan.distribution.monitoring;

import com.google.inject.AbstractModule;
import dev.lakeplan.distribution.warm.WarmModule;

public final class MonitoringModule extends AbstractModule {
  @Override
  protected void configure() {
    install(new WarmModule());
  }
}
