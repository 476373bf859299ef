package dev.lakeplan.distribution.assembly;

import dev.lakeplan.batch.BatchJob;
import dev.lakeplan.batch.JobDescription;
import dev.lakeplan.batch.JobLoader;
import dev.lakeplan.batch.Workspace;
import dev.lakeplan.compaction.Compactor;
import dev.lakeplan.distribution.assembly.internal.TableReference;
import dev.lakeplan.distribution.assembly.internal.TableResolver;
import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.iceberg.IcebergFileIO;
import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.ingest.IngestJobs;
import dev.lakeplan.shards.ShardSchemes;
import dev.lakeplan.valueindex.ValueIndexer;
import jakarta.inject.Inject;
import jakarta.inject.Provider;
import java.util.Optional;
import java.util.stream.Stream;

/** Loads every kind of job that a runner may send away, and has the workspace to run it in. */
record JobLoaders(
    TableResolver tables,
    Provider<Warehouse> warehouse,
    FileIO storage,
    ShardSchemes schemes,
    Workspace workspace) {
  @Inject
  JobLoaders {}

  /** A job on a table at a location must not open a warehouse. */
  BatchJob load(JobDescription job, boolean atLocation) {
    return Stream.<JobLoader>of(
            new IngestJobs(
                storage, atLocation ? new IcebergFileIO(storage) : warehouse.get().io(), schemes),
            // The command that sent the job has checked for other writers.
            Compactor.loader(name -> tables.open(reference(name, atLocation), false).dataFiles()),
            ValueIndexer.loader(
                name -> tables.indexed(reference(name, atLocation), false).current()))
        .filter(loader -> loader.kind().equals(job.kind()))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("Unknown kind of job: " + job.kind()))
        .load(job.json());
  }

  private static TableReference reference(String name, boolean atLocation) {
    return new TableReference(name, atLocation ? Optional.of(Location.of(name)) : Optional.empty());
  }
}
