package dev.lakeplan.distribution.upkeep.internal;

import com.google.inject.Inject;
import dev.lakeplan.batch.Progress;
import dev.lakeplan.batch.Workspace;
import dev.lakeplan.distribution.assembly.Assembly;
import dev.lakeplan.distribution.assembly.internal.Runners;
import dev.lakeplan.distribution.assembly.internal.TableFinder;
import dev.lakeplan.distribution.assembly.internal.TableReference;
import dev.lakeplan.distribution.config.Settings;
import dev.lakeplan.distribution.config.UpkeepConfig;
import dev.lakeplan.distribution.plugin.Plugins;
import dev.lakeplan.distribution.server.Failures;
import dev.lakeplan.format.FormatTable;
import dev.lakeplan.format.iceberg.internal.ConfinableTable;
import dev.lakeplan.manifestsort.ManifestCompactor;
import dev.lakeplan.manifestsort.spi.ManifestSortOrder;
import dev.lakeplan.upkeep.JobRecord;
import dev.lakeplan.upkeep.TableHealth;
import dev.lakeplan.upkeep.Upkeep;
import dev.lakeplan.upkeep.internal.Toolkit;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;

/** Makes what upkeep's jobs are run with, from the settings. */
public record Toolkits(Settings settings, Plugins plugins, Runners runners, ScanLog log) {
  @Inject
  public Toolkits {}

  /** For a command or a route, which runs one job at a time and reports to its caller. */
  public Upkeep upkeep() {
    return new Upkeep(toolkit(settings.workspace(), (table, job) -> {}));
  }

  /**
   * A table for the server's jobs, which must not carry rows between callers with different rights.
   */
  public FormatTable forServer(FormatTable table) {
    return (settings.access().authenticates() || settings.frontsUpstream())
            && table instanceof ConfinableTable confinable
        ? confinable.confined()
        : table;
  }

  /** A failure in words that hold no secret. */
  public String describe(Throwable thrown) {
    return describe(thrown, settings);
  }

  static String describe(Throwable thrown, Settings settings) {
    Throwable failure = thrown instanceof RuntimeException e ? Assembly.unwrapped(e) : thrown;
    return settings
        .secrets()
        .hideIn(Failures.ofMemory(failure).orElseGet(() -> Failures.describe(failure)));
  }

  /** The health of each table, worst first. One that cannot be read does not stop the others. */
  public List<TableHealth> healthOf(List<TableFinder.Found> tables, Progress progress) {
    Upkeep upkeep = upkeep();
    List<TableHealth> all = new ArrayList<>();
    for (TableFinder.Found found : tables) {
      progress.report("Reading tables", all.size(), tables.size());
      try (FormatTable table = found.opener().get()) {
        all.add(upkeep.health(table, Progress.NONE));
      } catch (RuntimeException e) {
        all.add(TableHealth.unreadable(found.name(), describe(e)));
      }
    }
    all.sort(TableHealth.WORST_FIRST);
    return all;
  }

  Toolkit toolkit(Workspace workspace, BiConsumer<String, JobRecord> listener) {
    UpkeepConfig config = settings.upkeep();
    return new Toolkit(
        config.policy(),
        workspace,
        new ManifestCompactor(plugins.services(ManifestSortOrder.class), workspace),
        config
            .flinkAddress()
            .map(
                address ->
                    new Toolkit.Cluster(
                        config.flinkFromBytes(),
                        config.flinkParallelism(),
                        table ->
                            runners.of(
                                "flink",
                                Optional.of(address),
                                TableReference.parse(table.name())))),
        this::describe,
        listener,
        log.recorder(),
        Clock.systemUTC());
  }
}
