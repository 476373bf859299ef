package dev.lakeplan.distribution.cli;

import dev.lakeplan.batch.InvalidOptionsException;
import dev.lakeplan.distribution.config.Settings;
import dev.lakeplan.distribution.demo.DemoTable;
import dev.lakeplan.distribution.monitoring.Logs;
import dev.lakeplan.server.LakeplanServer;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
    name = "serve",
    description = "Serves a warehouse as an Iceberg REST catalog that plans scans.")
final class ServeCommand implements Callable<Integer> {
  private static final Logger LOG = LoggerFactory.getLogger(ServeCommand.class);

  private final Session session;

  @Option(names = "--demo", description = "Make the sample table demo.orders, and say what to try.")
  private boolean demo;

  ServeCommand(Session session) {
    this.session = session;
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    Settings settings = session.loadSettings();
    if (demo && settings.frontsUpstream()) {
      throw new InvalidOptionsException(
          "--demo makes no table in another catalog. Leave it out, or unset catalog.type");
    }
    Logs.configure(settings.operations());
    CompletableFuture<Void> warmUp = CompletableFuture.runAsync(PlannerWarmUp::run);
    try (LakeplanServer server = new LakeplanServer(settings, session.plugins())) {
      if (demo) {
        DemoTable.ensureIn(server.warehouse());
      }
      warmUp.join();
      server.start();
      Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(server), "shutdown"));
      Greeting greeting = new Greeting(server.uri(), settings, session.flags().configFile());
      session.print(demo ? greeting.withTour() : greeting.plain());
      server.join();
    }
    return ExitCode.OK;
  }

  private static void stop(LakeplanServer server) {
    server.close();
    LOG.info("Stopped");
  }
}
