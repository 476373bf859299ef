package dev.lakeplan.distribution.upkeep.internal;

import com.google.inject.AbstractModule;
import com.google.inject.Provides;
import com.google.inject.Singleton;
import com.google.inject.multibindings.ProvidesIntoSet;
import dev.lakeplan.batch.Workspace;
import dev.lakeplan.distribution.assembly.internal.TableFinder;
import dev.lakeplan.distribution.config.Settings;
import dev.lakeplan.distribution.config.UpkeepConfig;
import dev.lakeplan.distribution.server.RequestListener;
import dev.lakeplan.distribution.warm.IndexKeeper;
import dev.lakeplan.upkeep.internal.UpkeepService;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.rest.Endpoint;

/** Provides the {@link UpkeepService}. */
public final class UpkeepModule extends AbstractModule {
  /** Two lanes run at once, and a job needs twice its workspace. */
  private static final int WORKSPACES_PER_THREAD = 4;

  @Provides
  @Singleton
  @SuppressWarnings("CloseableProvides") // The assembly closes it.
  UpkeepService service(
      Settings settings,
      Toolkits toolkits,
      TableFinder finder,
      IndexKeeper keeper,
      JobTotals totals) {
    UpkeepConfig config = settings.upkeep();
    List<Supplier<List<UpkeepService.Listed>>> sources = new ArrayList<>();
    for (String pattern : config.tables()) {
      sources.add(() -> listed(finder.find(pattern, true).stream(), true, toolkits));
    }
    sources.add(
        () -> listed(keeper.markedForUpkeep().stream().map(finder::named), false, toolkits));
    Workspace workspace =
        new Workspace(settings.workspace().spillFolder(), config.memoryBytes())
            .share(WORKSPACES_PER_THREAD * config.threads());
    return new UpkeepService(
        toolkits.toolkit(workspace, totals), sources, config.interval(), config.threads());
  }

  @ProvidesIntoSet
  RequestListener queries(UpkeepService service) {
    return (route, status, time) -> {
      if (route
          .filter(
              each ->
                  each.serves(Endpoint.V1_SUBMIT_TABLE_SCAN_PLAN)
                      || each.serves(Endpoint.V1_FETCH_TABLE_SCAN_PLAN_TASKS))
          .isPresent()) {
        service.noteQuery();
      }
    };
  }

  private static List<UpkeepService.Listed> listed(
      Stream<TableFinder.Found> tables, boolean chosen, Toolkits toolkits) {
    return tables
        .map(
            table ->
                new UpkeepService.Listed(
                    table.name(), chosen, () -> toolkits.forServer(table.opener().get())))
        .toList();
  }
}
