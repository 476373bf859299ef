package dev.lakeplan.distribution.assembly.internal;

import com.google.inject.Inject;
import com.google.inject.Provider;
import dev.lakeplan.batch.BatchRunner;
import dev.lakeplan.batch.InvalidOptionsException;
import dev.lakeplan.batch.RunnerProvider;
import dev.lakeplan.batch.RunnerSetup;
import dev.lakeplan.distribution.assembly.AssemblyHost;
import dev.lakeplan.distribution.config.Settings;
import dev.lakeplan.distribution.plugin.Plugins;
import dev.lakeplan.iceberg.Warehouse;
import java.util.Optional;

/** Makes the runners that plugins provide. */
public record Runners(Settings settings, Plugins plugins, Provider<Warehouse> warehouse) {
  @Inject
  public Runners {}

  /** A runner for the jobs of one table, on a cluster at an address or else on an embedded one. */
  public BatchRunner of(String name, Optional<String> address, TableReference table) {
    RunnerProvider provider =
        plugins.services(RunnerProvider.class).stream()
            .filter(each -> each.name().equals(name))
            .findFirst()
            .orElseThrow(
                () ->
                    new InvalidOptionsException(
                        "No plugin provides the runner '%s'. Use local, or one that 'lakeplan plugins' lists"
                            .formatted(name)));
    if (table.location().isEmpty()) {
      // It makes a new warehouse now, so that the tasks do not race to.
      warehouse.get();
    }
    return provider.create(
        new RunnerSetup(
            address,
            AssemblyHost.settingsFor(settings, table.location(), address.isEmpty()),
            plugins.jarsForTasks()));
  }
}
