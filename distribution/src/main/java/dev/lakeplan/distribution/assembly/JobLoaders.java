package dev.lakeplan.distribution.assembly;

import dev.lakeplan.batch.BatchJob;
import dev.lakeplan.batch.JobDescription;
import dev.lakeplan.batch.JobLoader;
import java.util.List;
import java.util.function.Supplier;

/**
 * The loaders of every kind of job that a runner may send away. They are made on demand, since a
 * job on a table at a location must not open a warehouse.
 */
record JobLoaders(Supplier<List<JobLoader>> inWarehouse, Supplier<List<JobLoader>> atLocation) {
  BatchJob load(JobDescription job, boolean outsideWarehouse) {
    return (outsideWarehouse ? atLocation : inWarehouse)
        .get().stream()
            .filter(loader -> loader.kind().equals(job.kind()))
            .findFirst()
            .orElseThrow(() -> new IllegalArgumentException("Unknown kind of job: " + job.kind()))
            .load(job.json());
  }
}
