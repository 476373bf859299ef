package dev.lakeplan.distribution.warm;

import com.google.inject.AbstractModule;
import com.google.inject.Provider;
import com.google.inject.Provides;
import com.google.inject.ProvisionException;
import com.google.inject.Singleton;
import dev.lakeplan.distribution.assembly.Assembly;
import dev.lakeplan.distribution.config.Operations;
import dev.lakeplan.distribution.config.Settings;
import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.planner.ScanPlanner;
import java.util.stream.Stream;

/** Provides the {@link IndexKeeper}. */
public final class WarmModule extends AbstractModule {
  /**
   * Parts are closed in the reverse order of their making, and the keeper may open the warehouse
   * long after it was made itself. This part comes after both, so the keeper stops first.
   */
  record WarehouseInUse(Warehouse warehouse, IndexKeeper user) implements AutoCloseable {
    @Override
    public void close() {
      user.close();
    }
  }

  @Provides
  @Singleton
  @SuppressWarnings("CloseableProvides") // The assembly closes it.
  IndexKeeper keeper(Settings settings, Provider<WarehouseInUse> warehouse, ScanPlanner planner) {
    Operations operations = settings.operations();
    return new IndexKeeper(
        operations.keepIndexed(),
        operations.keepIndexedInterval(),
        maySearchCatalog(settings),
        () -> open(warehouse),
        planner,
        settings.secrets());
  }

  @Provides
  @Singleton
  @SuppressWarnings("CloseableProvides") // The assembly closes it.
  WarehouseInUse warehouse(Warehouse warehouse, IndexKeeper keeper) {
    return new WarehouseInUse(warehouse, keeper);
  }

  /** An upstream is searched only if the server is meant to call it in its own name. */
  private static boolean maySearchCatalog(Settings settings) {
    return !settings.frontsUpstream()
        || !settings.operations().keepIndexed().isEmpty()
        || !settings.upkeep().tables().isEmpty()
        || Stream.of("credential", "token")
            .anyMatch(settings.warehouse().catalogProperties()::containsKey);
  }

  private static Warehouse open(Provider<WarehouseInUse> warehouse) {
    try {
      return warehouse.get().warehouse();
    } catch (ProvisionException e) {
      throw Assembly.unwrapped(e);
    }
  }
}
