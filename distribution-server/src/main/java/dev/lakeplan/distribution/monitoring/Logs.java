package dev.lakeplan.distribution.monitoring;

import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.encoder.JsonEncoder;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.Appender;
import ch.qos.logback.core.ConsoleAppender;
import dev.lakeplan.distribution.config.Operations;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.bridge.SLF4JBridgeHandler;

/** The format of the process's logs. They start as text. */
public final class Logs {
  private static final Logger LOG = LoggerFactory.getLogger(Logs.class);

  private Logs() {}

  /** Switches to JSON if the settings ask for it, with all that would bypass Logback. */
  public static void configure(Operations operations) {
    if (operations.jsonLogs()) {
      useJson();
    }
  }

  static void useJson() {
    consoles().forEach(console -> console.setEncoder(jsonEncoder(console)));
    // Guice, Caffeine and PostgreSQL's driver write the JDK's logs.
    SLF4JBridgeHandler.removeHandlersForRootLogger();
    SLF4JBridgeHandler.install();
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, failure) -> LOG.error("The thread {} failed", thread.getName(), failure));
  }

  /** Whether standard error holds JSON, so that no plain text may be written there. */
  public static boolean areJson() {
    return consoles().stream().anyMatch(console -> console.getEncoder() instanceof JsonEncoder);
  }

  private static List<ConsoleAppender<ILoggingEvent>> consoles() {
    List<ConsoleAppender<ILoggingEvent>> consoles = new ArrayList<>();
    if (LoggerFactory.getILoggerFactory() instanceof LoggerContext context) {
      Iterator<Appender<ILoggingEvent>> appenders =
          context.getLogger(Logger.ROOT_LOGGER_NAME).iteratorForAppenders();
      while (appenders.hasNext()) {
        if (appenders.next() instanceof ConsoleAppender<ILoggingEvent> console) {
          consoles.add(console);
        }
      }
    }
    return consoles;
  }

  private static JsonEncoder jsonEncoder(ConsoleAppender<ILoggingEvent> console) {
    JsonEncoder encoder = new JsonEncoder();
    encoder.setContext(console.getContext());
    encoder.setWithFormattedMessage(true);
    encoder.setWithMessage(false);
    encoder.setWithArguments(false);
    encoder.setWithContext(false);
    encoder.setWithNanoseconds(false);
    encoder.setWithSequenceNumber(false);
    encoder.start();
    return encoder;
  }
}
