package dev.lakeplan.distribution.monitoring;

import java.util.Objects;
import java.util.logging.Formatter;
import java.util.logging.Handler;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.SimpleFormatter;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Sends the JDK's logs to SLF4J. Guice, Caffeine and PostgreSQL's driver write those. */
final class JdkLogBridge extends Handler {
  private final Formatter messages = new SimpleFormatter();

  private JdkLogBridge() {}

  static void install() {
    LogManager.getLogManager().reset();
    java.util.logging.Logger.getLogger("").addHandler(new JdkLogBridge());
  }

  @Override
  public void publish(LogRecord entry) {
    LoggerFactory.getLogger(Objects.requireNonNullElse(entry.getLoggerName(), "jdk"))
        .atLevel(levelOf(entry.getLevel().intValue()))
        .setCause(entry.getThrown())
        .log(messages.formatMessage(entry));
  }

  private static Level levelOf(int severity) {
    if (severity >= java.util.logging.Level.SEVERE.intValue()) {
      return Level.ERROR;
    }
    return severity >= java.util.logging.Level.WARNING.intValue() ? Level.WARN : Level.INFO;
  }

  @Override
  public void flush() {}

  @Override
  public void close() {}
}
