package dev.lakeplan.distribution.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakeplan.distribution.config.internal.Setting.Scope;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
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
    CommandLine commands = new CommandLine(this);
    Map<String, Supplier<CommandLine>> all = subcommands();
    // Reading every command's options would take a tenth of a short command's time.
    if (arguments.length > 0 && all.containsKey(arguments[0])) {
      all.keySet().retainAll(Set.of(arguments[0]));
    }
    all.values().forEach(command -> commands.addSubcommand(command.get()));
    commands
        .setExecutionStrategy(this::execute)
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setOut(new PrintWriter(new OutputStreamWriter(session.out(), UTF_8), true))
        .setParameterExceptionHandler((mistake, given) -> reportUsage(mistake))
        .setExecutionExceptionHandler((failure, command, parsed) -> failures.ofCommand(failure));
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

  private Map<String, Supplier<CommandLine>> subcommands() {
    Map<String, Supplier<CommandLine>> all = new LinkedHashMap<>();
    all.put(
        "serve",
        () -> withFlags(new ServeCommand(session), Scope.COMMAND, Scope.SERVER, Scope.UPKEEP));
    all.put("tables", () -> withFlags(new TablesCommand(session), Scope.COMMAND, Scope.UPKEEP));
    all.put("plan", () -> withFlags(new PlanCommand(session), Scope.COMMAND));
    all.put("inspect", () -> withFlags(new InspectCommand(session), Scope.COMMAND));
    all.put("queries", () -> withFlags(new QueriesCommand(session), Scope.COMMAND));
    all.put(
        "compact-manifests", () -> withFlags(new CompactManifestsCommand(session), Scope.COMMAND));
    all.put("tail", () -> withFlags(new TailCommand(session), Scope.COMMAND));
    all.put("ingest", () -> withFlags(new IngestCommand(session), Scope.COMMAND));
    all.put("compact", () -> withFlags(new CompactCommand(session), Scope.COMMAND));
    all.put("index", () -> withFlags(new IndexCommand(session), Scope.COMMAND));
    all.put("expire", () -> withFlags(new ExpireCommand(session), Scope.COMMAND));
    all.put("clean", () -> withFlags(new CleanCommand(session), Scope.COMMAND));
    all.put("upkeep", () -> withFlags(new UpkeepCommand(session), Scope.COMMAND, Scope.UPKEEP));
    all.put("plugins", () -> new CommandLine(new PluginsCommand(session)));
    return all;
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
