package dev.lakeplan.distribution.assembly;

import com.google.inject.AbstractModule;
import com.google.inject.Provides;
import com.google.inject.Singleton;
import dev.lakeplan.distribution.monitoring.StorageMeter;
import dev.lakeplan.distribution.plugin.Plugins;
import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.RoutingFileIO;
import dev.lakeplan.iceberg.WarehouseConfig;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.Set;

/** Provides one {@link FileIO} over all the storage backends that are loaded. */
final class StorageModule extends AbstractModule {
  @Provides
  @Singleton
  @SuppressWarnings("CloseableProvides") // The assembly closes it.
  FileIO storage(Plugins plugins, WarehouseConfig config, StorageMeter meter) {
    RoutingFileIO storage = new RoutingFileIO(plugins.storage(), config.catalogProperties());
    try {
      storage.prepare(config.location());
      for (Location allowed : config.allowedLocations()) {
        storage.prepare(allowed);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
    return meter.measured(storage);
  }

  @Provides
  @Singleton
  StorageMeter meter(Plugins plugins) {
    Set<String> schemes = new HashSet<>();
    plugins.storage().forEach(provider -> schemes.addAll(provider.schemes()));
    return new StorageMeter(schemes);
  }
}
