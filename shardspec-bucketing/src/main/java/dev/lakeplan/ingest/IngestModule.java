package dev.lakeplan.ingest;

import com.google.inject.AbstractModule;
import com.google.inject.Provider;
import com.google.inject.Provides;
import com.google.inject.Singleton;
import dev.lakeplan.batch.Workspace;
import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.shards.ShardSchemes;

/**
 * Provides the {@link Ingestor}. It needs a {@link Warehouse}, its storage, the schemes and a
 * workspace.
 */
public final class IngestModule extends AbstractModule {
  @Provides
  @Singleton
  Ingestor ingestor(
      Provider<Warehouse> warehouse, FileIO storage, ShardSchemes schemes, Workspace workspace) {
    return new Ingestor(() -> warehouse.get().tables(), storage, schemes, workspace);
  }
}
