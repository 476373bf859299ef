package dev.lakeplan.distribution.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakeplan.distribution.config.internal.Setting.Scope;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.util.Map;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.RunLast;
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
  private final Session session;
  private final PrintStream err;
  private final FailureReport failures;

  /** A command line that runs in the given surroundings. */
  public Cli(Map<String, String> environment, OutputStream out, PrintStream err) {
    this.session = new Session(environment, out, err);
    this.err = err;
    this.failures = new FailureReport(session, err);
  }

  /** Reports the failure of a thread that no command waits for, as a command's is reported. */
  public Thread.UncaughtExceptionHandler threadFailureHandler() {
    return failures::ofThread;
  }

  /** Runs one command. Returns 0 if it is done, 1 if it failed, and 2 for bad usage. */
  public int run(String... arguments) {
    CommandLine commands =
        new CommandLine(this)
            .addSubcommand(
                withFlags(new ServeCommand(session), Scope.COMMAND, Scope.SERVER, Scope.UPKEEP))
            .addSubcommand(withFlags(new TablesCommand(session), Scope.COMMAND, Scope.UPKEEP))
            .addSubcommand(withFlags(new PlanCommand(session), Scope.COMMAND))
            .addSubcommand(withFlags(new InspectCommand(session), Scope.COMMAND))
            .addSubcommand(withFlags(new QueriesCommand(session), Scope.COMMAND))
            .addSubcommand(withFlags(new CompactManifestsCommand(session), Scope.COMMAND))
            .addSubcommand(withFlags(new TailCommand(session), Scope.COMMAND))
            .addSubcommand(withFlags(new IngestCommand(session), Scope.COMMAND))
            .addSubcommand(withFlags(new CompactCommand(session), Scope.COMMAND))
            .addSubcommand(withFlags(new IndexCommand(session), Scope.COMMAND))
            .addSubcommand(withFlags(new ExpireCommand(session), Scope.COMMAND))
            .addSubcommand(withFlags(new CleanCommand(session), Scope.COMMAND))
            .addSubcommand(withFlags(new UpkeepCommand(session), Scope.COMMAND, Scope.UPKEEP))
            .addSubcommand(new PluginsCommand(session))
            .setExecutionStrategy(this::execute)
            .setExpandAtFiles(false)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setOut(new PrintWriter(new OutputStreamWriter(session.out(), UTF_8), true))
            .setParameterExceptionHandler((mistake, given) -> reportUsage(mistake))
            .setExecutionExceptionHandler(
                (failure, command, parsed) -> failures.ofCommand(failure));
    String version = Cli.class.getPackage().getImplementationVersion();
    commands
        .getCommandSpec()
        .version("lakeplan " + Objects.requireNonNullElse(version, "(not packaged)"));
    try {
      return commands.execute(arguments);
    } catch (Error e) {
      return failures.ofCommand(e);
    }
  }

  private static CommandLine withFlags(Object command, Scope... scopes) {
    CommandLine parser = new CommandLine(command);
    SettingFlags.addTo(parser.getCommandSpec(), scopes);
    return parser;
  }

  private int execute(ParseResult parsed) {
    if (parsed.hasSubcommand()) {
      session.use(SettingFlags.of(parsed.subcommand()));
    }
    return new RunLast().execute(parsed);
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
}
