package dev.lakeplan.batch;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Where a runner sends its jobs, and what it sends with them.
 *
 * @param address a cluster's {@code HOST:PORT}; empty for one inside this process
 * @param settings what the {@link JobHost} gets. They may hold secrets.
 * @param jars what another process needs to run the host and its jobs
 */
public record RunnerSetup(Optional<String> address, Map<String, String> settings, List<Path> jars) {
  /** Leaves out the settings. */
  @Override
  public String toString() {
    return "RunnerSetup[" + address.orElse("embedded") + "]";
  }
}
