package dev.lakeplan.distribution.assembly;

import com.google.inject.AbstractModule;
import com.google.inject.Provides;
import dev.lakeplan.compaction.Compactor;
import dev.lakeplan.compaction.iceberg.IcebergCompaction;
import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.ingest.IngestJobs;
import dev.lakeplan.shards.ShardSchemes;
import java.util.List;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;

/** Lists the kinds of job that the {@link AssemblyHost} can load. */
final class JobsModule extends AbstractModule {
  @Provides
  JobLoaders loaders(
      Warehouse warehouse, FileIO storage, ShardSchemes schemes, IcebergCompaction compaction) {
    return new JobLoaders(
        List.of(
            new IngestJobs(storage, warehouse.io(), schemes),
            Compactor.loader(
                name -> compaction.of(warehouse.tables().loadTable(identify(warehouse, name))))));
  }

  /** A table's own name may hold dots, so any dot may end its namespace. */
  private static TableIdentifier identify(Warehouse warehouse, String name) {
    for (int dot = name.lastIndexOf('.'); dot > 0; dot = name.lastIndexOf('.', dot - 1)) {
      TableIdentifier table =
          TableIdentifier.of(
              Namespace.of(name.substring(0, dot).split("\\.", -1)), name.substring(dot + 1));
      if (warehouse.tables().tableExists(table)) {
        return table;
      }
    }
    throw new NoSuchTableException("Table does not exist: %s", name);
  }
}
