package dev.lakeplan.distribution.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakeplan.batch.InvalidOptionsException;
import dev.lakeplan.distribution.assembly.Assembly;
import dev.lakeplan.distribution.config.InvalidSettingsException;
import dev.lakeplan.distribution.monitoring.Logs;
import dev.lakeplan.distribution.server.Failures;
import dev.lakeplan.planner.InvalidScanException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The command line. Results go to standard output, and everything else to standard error. */
@Command(
    name = "lakeplan",
    description = "Plans scans of Iceberg tables, and keeps them quick to plan.",
    mixinStandardHelpOptions = true,
    sortOptions = false,
    scope = ScopeType.INHERIT)
public final class Cli {
  private static final Logger LOG = LoggerFactory.getLogger(Cli.class);

  private final Session session;
  private final PrintStream err;

  /** A command line that runs in the given surroundings. */
  public Cli(Map<String, String> environment, OutputStream out, PrintStream err) {
    this.session = new Session(environment, out, err);
    this.err = err;
  }

  /** Runs one command. Returns 0 if it is done, 1 if it failed, and 2 for bad usage. */
  public int run(String... arguments) {
    CommandLine commands =
        new CommandLine(this)
            .addSubcommand(new ServeCommand(session))
            .addSubcommand(new PlanCommand(session))
            .addSubcommand(new InspectCommand(session))
            .addSubcommand(new CompactManifestsCommand(session))
            .addSubcommand(new TailCommand(session))
            .addSubcommand(new IngestCommand(session))
            .addSubcommand(new CompactCommand(session))
            .addSubcommand(new PluginsCommand(session))
            .setExpandAtFiles(false)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setOut(new PrintWriter(new OutputStreamWriter(session.out(), UTF_8), true))
            .setParameterExceptionHandler((mistake, given) -> reportUsage(mistake))
            .setExecutionExceptionHandler(
                (failure, command, parsed) ->
                    report(
                        failure instanceof RuntimeException e ? Assembly.unwrapped(e) : failure));
    String version = Cli.class.getPackage().getImplementationVersion();
    commands
        .getCommandSpec()
        .version("lakeplan " + Objects.requireNonNullElse(version, "(not packaged)"));
    return commands.execute(arguments);
  }

  private int reportUsage(ParameterException mistake) {
    CommandLine command = mistake.getCommandLine();
    err.println("lakeplan: " + mistake.getMessage());
    UnmatchedArgumentException.printSuggestions(mistake, err);
    if (command.getParent() == null) {
      command.usage(err);
    } else {
      err.println("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
    }
    return ExitCode.USAGE;
  }

  private int report(Exception failure) {
    String message = session.secrets().hideIn(Failures.describe(failure));
    if (Logs.areJson()) {
      LOG.error("{}", message);
    } else if (!"Broken pipe".equals(failure.getMessage())) { // Else "head" has seen enough.
      err.println("lakeplan: " + message);
    }
    if (LOG.isDebugEnabled()) {
      StringWriter trace = new StringWriter();
      failure.printStackTrace(new PrintWriter(trace));
      LOG.debug("{}", session.secrets().hideIn(trace.toString()));
    }
    boolean usage =
        failure instanceof InvalidSettingsException
            || failure instanceof InvalidOptionsException
            || failure instanceof InvalidScanException;
    return usage ? ExitCode.USAGE : ExitCode.SOFTWARE;
  }
}
