package dev.lakeplan.distribution.console;

import com.google.inject.AbstractModule;

public final class ConsoleModule extends AbstractModule {}
