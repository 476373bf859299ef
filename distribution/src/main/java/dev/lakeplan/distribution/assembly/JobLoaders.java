package dev.lakeplan.distribution.assembly;

import dev.lakeplan.batch.BatchJob;
import dev.lakeplan.batch.JobDescription;
import dev.lakeplan.batch.JobLoader;
import java.util.List;

/** The loaders of every kind of job that a runner may send away. */
record JobLoaders(List<JobLoader> all) {
  BatchJob load(JobDescription job) {
    return all.stream()
        .filter(loader -> loader.kind().equals(job.kind()))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("Unknown kind of job: " + job.kind()))
        .load(job.json());
  }
}
