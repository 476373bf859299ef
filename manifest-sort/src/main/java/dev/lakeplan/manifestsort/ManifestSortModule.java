package dev.lakeplan.manifestsort;

import com.google.inject.AbstractModule;
import com.google.inject.Provides;
import com.google.inject.Singleton;
import dev.lakeplan.batch.Workspace;
import dev.lakeplan.manifestsort.spi.ManifestSortOrder;
import java.util.List;

/** Provides the {@link ManifestCompactor}. It needs a list of orders and a {@link Workspace}. */
public final class ManifestSortModule extends AbstractModule {
  @Provides
  @Singleton
  ManifestCompactor compactor(List<ManifestSortOrder> orders, Workspace workspace) {
    return new ManifestCompactor(orders, workspace);
  }
}
