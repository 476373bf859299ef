package dev.lakeplan.distribution.monitoring;

import com.google.inject.AbstractModule;

public final class MonitoringModule extends AbstractModule {}
