package dev.lakeplan.distribution.assembly;

import com.google.inject.AbstractModule;
import com.google.inject.Provider;
import com.google.inject.Provides;
import dev.lakeplan.batch.JobLoader;
import dev.lakeplan.compaction.Compactor;
import dev.lakeplan.compaction.iceberg.IcebergCompaction;
import dev.lakeplan.compaction.spi.CompactableTable;
import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.format.FormatTable;
import dev.lakeplan.iceberg.HadoopLayout;
import dev.lakeplan.iceberg.IcebergFileIO;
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
      Provider<Warehouse> warehouse,
      FileIO storage,
      ShardSchemes schemes,
      TableFormats formats,
      Provider<IcebergCompaction> iceberg) {
    return new JobLoaders(
        () -> inWarehouse(warehouse.get(), storage, schemes, iceberg.get()),
        () ->
            List.of(
                new IngestJobs(storage, new IcebergFileIO(storage), schemes),
                Compactor.loader(name -> tableAt(Location.of(name), storage, formats, iceberg))));
  }

  private static List<JobLoader> inWarehouse(
      Warehouse warehouse, FileIO storage, ShardSchemes schemes, IcebergCompaction iceberg) {
    return List.of(
        new IngestJobs(storage, warehouse.io(), schemes),
        Compactor.loader(
            name -> iceberg.of(warehouse.tables().loadTable(identify(warehouse, name)))));
  }

  private static CompactableTable tableAt(
      Location location,
      FileIO storage,
      TableFormats formats,
      Provider<IcebergCompaction> iceberg) {
    return formats
        .at(location)
        .map(FormatTable::dataFiles)
        .orElseGet(() -> iceberg.get().of(new HadoopLayout(location, storage).load()));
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
