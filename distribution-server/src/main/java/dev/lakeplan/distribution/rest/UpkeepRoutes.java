package dev.lakeplan.distribution.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.inject.Inject;
import dev.lakeplan.distribution.server.Access;
import dev.lakeplan.distribution.server.Call;
import dev.lakeplan.distribution.server.Reply;
import dev.lakeplan.distribution.server.Route;
import dev.lakeplan.distribution.server.RouteGroup;
import dev.lakeplan.distribution.upkeep.internal.Toolkits;
import dev.lakeplan.format.FormatTable;
import dev.lakeplan.iceberg.internal.catalog.CommitRetries;
import dev.lakeplan.upkeep.JobKind;
import dev.lakeplan.upkeep.JobRecord;
import dev.lakeplan.upkeep.UpkeepPolicy;
import dev.lakeplan.upkeep.internal.History;
import dev.lakeplan.upkeep.internal.UpkeepService;
import java.util.List;
import java.util.Map;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.Stream;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.ServiceUnavailableException;
import org.apache.iceberg.rest.ResourcePaths;
import org.jspecify.annotations.Nullable;

/** The routes that show a table's upkeep, start a job in the background, and pause the service. */
record UpkeepRoutes(RouteTables tables, Toolkits toolkits, UpkeepService service)
    implements RouteGroup {
  private static final String UPKEEP = ResourcePaths.V1_TABLE + "/upkeep";
  private static final int ACCEPTED = 202;

  record Start(@Nullable String job) {}

  @Inject
  UpkeepRoutes {}

  @Override
  public List<Route> routes() {
    return List.of(
        new Route("GET", UPKEEP, Access.READ, this::status),
        new Route("POST", UPKEEP + "/jobs", Access.WRITE, this::start),
        new Route("GET", UPKEEP + "/jobs/{job}", Access.READ, this::job),
        new Route("POST", UPKEEP + "/pause", Access.WRITE, call -> pause(call, true)),
        new Route("POST", UPKEEP + "/resume", Access.WRITE, call -> pause(call, false)));
  }

  private Reply status(Call call) {
    return ReportJson.reply(toolkits.upkeep().status(tables.read(call), Integer.MAX_VALUE));
  }

  private Reply job(Call call) {
    String id = call.variable("job");
    return ReportJson.reply(
        new History(tables.read(call).state())
            .find(id)
            .orElseThrow(
                () ->
                    new NotFoundException(
                        "The history of %s has no job %s", TableSource.nameIn(call), id)));
  }

  private Reply start(Call call) {
    String wanted = ReportJson.read(call, Start.class).job();
    FormatTable table = toolkits.forServer(tables.ofServer(call, true));
    JobKind kind =
        Stream.of(JobKind.values())
            .filter(each -> each.label().equals(wanted))
            .findFirst()
            .orElseThrow(
                () ->
                    new BadRequestException(
                        "The field 'job' must be one of %s",
                        Stream.of(JobKind.values()).map(JobKind::label).toList()));
    try {
      JobRecord job = service.submit(table, kind, "It was asked for");
      return new Reply.Whole(
          ACCEPTED, Map.of("Content-Type", "application/json"), UTF_8.encode(ReportJson.line(job)));
    } catch (RejectedExecutionException e) {
      throw new ServiceUnavailableException("%s", e.getMessage());
    }
  }

  /** A property reaches every replica and every cron job with their next read of the table. */
  private Reply pause(Call call, boolean paused) {
    call.body(); // An unread body would cost the client its connection.
    Table table = tables.source().writable(call);
    TableOperations operations = ((HasTableOperations) table).operations();
    CommitRetries retries = new CommitRetries(table.name(), operations.current());
    while (!String.valueOf(paused).equals(table.properties().get(UpkeepPolicy.PAUSED))) {
      TableMetadata base = operations.current();
      try {
        operations.commit(
            base,
            TableMetadata.buildFrom(base)
                .setProperties(Map.of(UpkeepPolicy.PAUSED, String.valueOf(paused)))
                .build());
        break;
      } catch (CommitFailedException e) {
        retries.countFailure(base, retries.refresh(operations));
        if (retries.isHopeless()) {
          throw e;
        }
      }
    }
    return ReportJson.reply(Map.of("paused", paused));
  }
}
