package dev.lakeplan.distribution.config;

import dev.lakeplan.planner.Client;
import java.util.Optional;
import org.apache.iceberg.rest.RESTCatalogProperties.ScanPlanningMode;

/**
 * How the server listens and answers.
 *
 * @param port the port, or 0 for any free one
 * @param alwaysSendStats whether a scan that names no stats-fields gets all statistics
 * @param scanPlanningMode the mode imposed on clients; if empty, each client chooses
 */
public record ServerConfig(
    String host,
    int port,
    boolean alwaysSendStats,
    Optional<ScanPlanningMode> scanPlanningMode,
    LoadLimits load) {
  /** The mode that a table's config gives a client. Safety wins over the imposed one. */
  public Optional<ScanPlanningMode> planningModeFor(Client client, int formatVersion) {
    return client.canPlanRemotely(formatVersion)
        ? scanPlanningMode
        : Optional.of(ScanPlanningMode.CLIENT);
  }
}
