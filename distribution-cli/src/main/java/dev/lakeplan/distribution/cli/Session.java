package dev.lakeplan.distribution.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.inject.util.Modules;
import dev.lakeplan.distribution.assembly.Assembly;
import dev.lakeplan.distribution.assembly.internal.TableFinder;
import dev.lakeplan.distribution.assembly.internal.TableReference;
import dev.lakeplan.distribution.assembly.internal.TableResolver;
import dev.lakeplan.distribution.config.Secrets;
import dev.lakeplan.distribution.config.Settings;
import dev.lakeplan.distribution.plugin.Plugins;
import dev.lakeplan.iceberg.CatalogKind;
import dev.lakeplan.iceberg.WarehouseConfig;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.iceberg.exceptions.NotFoundException;
import org.jspecify.annotations.Nullable;

/** One run of the program: its surroundings, and the secrets that it has read from them. */
final class Session {
  /** What a command does with the parts that Guice has made for it. */
  interface Work<P, R> {
    R with(P parts) throws IOException, InterruptedException;
  }

  private final Map<String, String> environment;
  private final OutputStream out;
  private final PrintStream err;
  private @Nullable Plugins plugins;
  private SettingFlags flags = new SettingFlags(null, Map.of());
  private Optional<String> droppedTable = Optional.empty();
  private Secrets secrets = Secrets.among(Map.of());

  Session(Map<String, String> environment, OutputStream out, PrintStream err) {
    this.err = err;
    this.environment = environment;
    this.out = out;
  }

  void use(SettingFlags given) {
    flags = given;
  }

  SettingFlags flags() {
    return flags;
  }

  Settings loadSettings() {
    Settings settings =
        Settings.load(flags.configFile(), environment, flags.given(), plugins().storage());
    secrets = settings.secrets();
    return settings;
  }

  /** Works on a table that exists. It never creates a warehouse, as opening one would. */
  <P, R> R onTable(TableOptions options, boolean commits, Class<P> parts, Work<P, R> work)
      throws IOException, InterruptedException {
    Settings settings = loadSettings();
    TableReference table = options.reference();
    if (table.location().isPresent()) {
      settings = settings.outsideWarehouse(environment);
    } else if (isMissing(settings.warehouse())) {
      throw noWarehouse(settings);
    }
    return run(settings, new TableModule(table, commits), parts, work);
  }

  /**
   * Works on the tables of some patterns. A warehouse without a catalog is taken for a folder of
   * tables, as Paimon's is.
   *
   * @param work gets the patterns that are to be searched
   */
  <P, R> R onTables(List<String> patterns, Class<P> parts, Function<List<String>, Work<P, R>> work)
      throws IOException, InterruptedException {
    Settings settings = loadSettings();
    String root = settings.warehouse().location().path();
    List<String> wanted =
        isMissing(settings.warehouse())
                && patterns.equals(List.of("*"))
                && Files.isDirectory(Path.of(root))
            ? List.of(root)
            : patterns;
    if (wanted.stream().allMatch(pattern -> TableFinder.folderOf(pattern).isPresent())) {
      settings = settings.outsideWarehouse(environment);
    } else if (isMissing(settings.warehouse())) {
      throw noWarehouse(settings);
    }
    try (Assembly assembly = new Assembly(settings, plugins(), Modules.EMPTY_MODULE)) {
      return work.apply(wanted).with(assembly.get(parts));
    }
  }

  private static NotFoundException noWarehouse(Settings settings) {
    return new NotFoundException(
        "%s is not a Lakeplan warehouse. Name one with --warehouse, or make one with 'lakeplan serve --demo'",
        settings.warehouse().location().path());
  }

  /**
   * Works in the warehouse, and makes it if there is none. A dry run gets one in memory instead.
   */
  <P, R> R inWarehouse(TableOptions options, boolean dryRun, Class<P> parts, Work<P, R> work)
      throws IOException, InterruptedException {
    Settings settings = loadSettings();
    return run(
        dryRun && isMissing(settings.warehouse()) ? settings.withCatalogInMemory() : settings,
        new TableModule(options.reference(), !dryRun),
        parts,
        work);
  }

  private <P, R> R run(Settings settings, TableModule table, Class<P> parts, Work<P, R> work)
      throws IOException, InterruptedException {
    try (Assembly assembly = new Assembly(settings, plugins(), table)) {
      TableResolver tables = assembly.get(TableResolver.class);
      try {
        return work.with(assembly.get(parts));
      } catch (IOException | RuntimeException e) {
        droppedTable = tables.droppedTable();
        throw e;
      }
    }
  }

  private static boolean isMissing(WarehouseConfig config) {
    return config.catalogKind() == CatalogKind.EMBEDDED
        && !Files.isDirectory(Path.of(config.stateDirectory().path()));
  }

  /** The name of the command's table, if it was there at first and gone when the command failed. */
  Optional<String> droppedTable() {
    return droppedTable;
  }

  void print(String text) throws IOException {
    out.write(text.getBytes(UTF_8));
    out.flush();
  }

  void warn(String message) {
    err.println("lakeplan: warning: " + secrets.hideIn(message));
  }

  ProgressLine progress() {
    return new ProgressLine(err, Boolean.getBoolean("lakeplan.terminal"), System::nanoTime);
  }

  Plugins plugins() {
    if (plugins == null) {
      plugins = Plugins.installed();
    }
    return plugins;
  }

  OutputStream out() {
    return out;
  }

  Secrets secrets() {
    return secrets;
  }
}
