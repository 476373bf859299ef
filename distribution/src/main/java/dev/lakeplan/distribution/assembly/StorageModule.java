package dev.lakeplan.distribution.assembly;

import com.google.inject.AbstractModule;
import com.google.inject.Provides;
import com.google.inject.Singleton;
import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.FileIOProvider;
import dev.lakeplan.fileio.RoutingFileIO;
import dev.lakeplan.iceberg.WarehouseConfig;
import java.util.ServiceLoader;

/** Provides one {@link FileIO} over all the storage backends that ServiceLoader finds. */
final class StorageModule extends AbstractModule {
  @Provides
  @Singleton
  @SuppressWarnings("CloseableProvides") // The assembly closes it.
  FileIO storage(WarehouseConfig config) {
    return new RoutingFileIO(ServiceLoader.load(FileIOProvider.class), config.catalogProperties());
  }
}
