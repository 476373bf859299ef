package dev.lakeplan.batch;

import java.util.List;
import java.util.function.LongConsumer;

/** Runs a job's sub-tasks somewhere. */
public interface BatchRunner {
  /**
   * Runs all sub-tasks, and returns their reports by index. If one fails, it throws once the others
   * have stopped.
   *
   * @param done hears the total of the work that they have done
   */
  List<String> run(BatchJob job, int parallelism, LongConsumer done);

  /** Runs all sub-tasks, then their one commit, and returns its outcome. */
  default String runAndCommit(CommittingJob job, int parallelism, LongConsumer done) {
    return job.commit(run(job, parallelism, done));
  }

  /** Whether sub-tasks see this machine's disk. */
  default boolean sharesDisk() {
    return true;
  }
}
