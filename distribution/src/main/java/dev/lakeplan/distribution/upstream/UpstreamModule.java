package dev.lakeplan.distribution.upstream;

import com.google.inject.AbstractModule;

public final class UpstreamModule extends AbstractModule {}
