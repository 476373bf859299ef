package dev.lakeplan.distribution.assembly;

import com.google.inject.AbstractModule;
import com.google.inject.Provides;
import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.ingest.IngestJobs;
import dev.lakeplan.shards.ShardSchemes;
import java.util.List;

/** Lists the kinds of job that the {@link AssemblyHost} can load. */
final class JobsModule extends AbstractModule {
  @Provides
  JobLoaders loaders(Warehouse warehouse, FileIO storage, ShardSchemes schemes) {
    return new JobLoaders(List.of(new IngestJobs(storage, warehouse.io(), schemes)));
  }
}
