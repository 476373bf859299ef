package dev.lakeplan.distribution.cli.internal;

import ch.qos.logback.classic.ClassicConstants;
import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.encoder.PatternLayoutEncoder;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.spi.ContextAwareBase;
import java.util.List;
import java.util.stream.Stream;

/**
 * Logs text to standard error, unless Logback is given a file. This is code, because reading XML
 * took a fifth of a short command's time.
 */
public final class DefaultLogs extends ContextAwareBase implements Configurator {
  private static final String PATTERN =
      "%d{yyyy-MM-dd'T'HH:mm:ss.SSSXXX} %-5level %logger{0}%replace( [%X{request-id}]){' \\[\\]',''}: %msg%n";

  private static final List<String> ONLY_ERRORS =
      List.of(
          // It warns, with a stack trace, of every commit that lost a race and is retried.
          "org.apache.iceberg.util.Tasks",
          // They warn, with a stack trace, if a table is dropped or a new snapshot expires at once.
          "org.apache.iceberg.BaseMetastoreTableOperations",
          "org.apache.iceberg.SnapshotProducer",
          // They warn of their own defaults at every try to open a REST catalog that is down.
          "org.apache.iceberg.rest.auth.AuthManagers",
          "org.apache.iceberg.rest.auth.OAuth2Manager",
          "org.apache.hadoop.util.NativeCodeLoader");

  @Override
  public ExecutionStatus configure(LoggerContext logs) {
    if (System.getProperty(ClassicConstants.CONFIG_FILE_PROPERTY) != null
        || Stream.of(ClassicConstants.TEST_AUTOCONFIG_FILE, ClassicConstants.AUTOCONFIG_FILE)
            .anyMatch(file -> DefaultLogs.class.getResource("/" + file) != null)) {
      return ExecutionStatus.INVOKE_NEXT_IF_ANY;
    }
    Logger root = logs.getLogger(Logger.ROOT_LOGGER_NAME);
    root.setLevel(Level.WARN);
    root.addAppender(console(logs));
    logs.getLogger("dev.lakeplan").setLevel(level("lakeplan.log", "INFO"));
    ONLY_ERRORS.forEach(name -> logs.getLogger(name).setLevel(Level.ERROR));
    // The runner reports a job's failure itself.
    for (String name : List.of("org.apache.flink", "org.apache.pekko")) {
      logs.getLogger(name).setLevel(level("lakeplan.flink.log", "OFF"));
    }
    return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
  }

  private static Level level(String property, String usual) {
    return Level.toLevel(System.getProperty(property, usual));
  }

  private static ConsoleAppender<ILoggingEvent> console(LoggerContext logs) {
    PatternLayoutEncoder text = new PatternLayoutEncoder();
    text.setContext(logs);
    text.setPattern(PATTERN);
    text.start();
    ConsoleAppender<ILoggingEvent> console = new ConsoleAppender<>();
    console.setContext(logs);
    console.setName("stderr");
    console.setTarget("System.err");
    console.setEncoder(text);
    console.start();
    return console;
  }
}
