package dev.lakeplan.distribution.rest.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.inject.Inject;
import dev.lakeplan.distribution.rest.TableSource;
import dev.lakeplan.distribution.server.Call;
import dev.lakeplan.distribution.server.Reply;
import dev.lakeplan.distribution.server.Route;
import dev.lakeplan.distribution.upkeep.internal.ScanLog;
import org.apache.iceberg.MetadataTableType;
import org.apache.iceberg.metrics.ScanReport;
import org.apache.iceberg.rest.Endpoint;
import org.apache.iceberg.rest.requests.ReportMetricsRequestParser;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Passes the scan reports that engines post on to the query log, whichever catalog answers them.
 */
public record ScanReports(TableSource tables, ScanLog log) {

  private static final Logger LOG = LoggerFactory.getLogger(ScanReports.class);

  @Inject
  public ScanReports {}

  /** The route, which also counts its reports if it is the one for them. */
  public Route around(Route route) {
    return !route.serves(Endpoint.V1_REPORT_METRICS) || !log.isOn()
        ? route
        : route.doing(
            call -> {
              Reply reply = route.action().apply(call);
              // The jar's scans are counted where they are planned.
              if (!call.isOfCatalogJar()) {
                count(call);
              }
              return reply;
            });
  }

  /** An engine can do nothing about a refusal, so a report that makes no sense is only dropped. */
  private void count(Call call) {
    try {
      if (ReportMetricsRequestParser.fromJson(new String(call.body(), UTF_8)).report()
              instanceof ScanReport report
          && !isOfMetadataTable(report.tableName(), TableSource.nameIn(call))) {
        log.reported(call, tables.current(call), TableSource.nameIn(call), report);
      }
    } catch (RuntimeException e) {
      // The message may quote the report.
      LOG.debug("A scan report is dropped: {}", e.getClass().getName());
    }
  }

  /** The scan of {@code db.t.files} is reported at the path of {@code db.t}. */
  private static boolean isOfMetadataTable(String scanned, String table) {
    return !scanned.endsWith(table)
        && MetadataTableType.from(scanned.substring(scanned.lastIndexOf('.') + 1)) != null;
  }
}
