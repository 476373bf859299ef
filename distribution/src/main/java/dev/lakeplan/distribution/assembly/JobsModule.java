package dev.lakeplan.distribution.assembly;

import dev.lakeplan.compaction.spi.CompactableTable;
import dev.lakeplan.format.FormatTable;
import java.util.function.Function;
import dev.lakeplan.fileio.Location;
import java.util.regex.Pattern;

import com.google.inject.AbstractModule;
import com.google.inject.Provider;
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
  private static final Pattern LOCATION = Pattern.compile("/|[a-zA-Z][\\w+.-]+:/");

  @Provides
  JobLoaders loaders(
      Provider<Warehouse> warehouse,
      FileIO storage,
      ShardSchemes schemes,
      TableFormats formats,
      Provider<IcebergCompaction> iceberg) {
    Function<String, CompactableTable> tables =
        name -> {
          if (!LOCATION.matcher(name).lookingAt()) {
            return iceberg.get().of(warehouse.get().tables().loadTable(identify(warehouse.get(), name)));
          }
          return formats.at(Location.of(name)).map(FormatTable::dataFiles).orElseThrow(() -> new NoSuchTableException("No table at %s", name));
        };
    // Ingestion is last, because it opens the warehouse, which a table at a location has none of.
    return new JobLoaders(
        List.of(
            () -> Compactor.loader(tables),
            () -> new IngestJobs(storage, warehouse.get().io(), schemes)));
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
