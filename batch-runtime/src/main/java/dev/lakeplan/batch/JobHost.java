package dev.lakeplan.batch;

import java.util.Map;
import java.util.function.BiFunction;

/**
 * Makes a job again where an engine runs its tasks. A task takes the first that {@link
 * java.util.ServiceLoader} finds in the class loader of this interface.
 */
public interface JobHost {
  /** Opens what the job needs, does the work, closes it all, and returns the work's result. */
  String withJob(
      Map<String, String> settings,
      JobDescription job,
      BiFunction<BatchJob, Workspace, String> work);

  /** Whether the work that failed so might succeed if it were done again. */
  boolean mayPass(RuntimeException failure);
}
