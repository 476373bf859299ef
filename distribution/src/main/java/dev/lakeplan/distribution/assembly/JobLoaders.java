package dev.lakeplan.distribution.assembly;

import java.util.function.Supplier;

import dev.lakeplan.batch.BatchJob;
import dev.lakeplan.batch.JobDescription;
import dev.lakeplan.batch.JobLoader;
import java.util.List;

/** The loaders of every kind of job that a runner may send away, made in turn until one fits. */
record JobLoaders(List<Supplier<JobLoader>> all) {
  BatchJob load(JobDescription job) {
    return all.stream()
        .map(Supplier::get)
        .filter(loader -> loader.kind().equals(job.kind()))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("Unknown kind of job: " + job.kind()))
        .load(job.json());
  }
}
