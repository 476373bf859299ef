package dev.lakeplan.distribution.rest;

import dev.lakeplan.distribution.server.Access;
import dev.lakeplan.distribution.server.Call;
import dev.lakeplan.distribution.server.Reply;
import dev.lakeplan.distribution.server.Route;
import dev.lakeplan.distribution.server.RouteGroup;
import dev.lakeplan.lookahead.SnapshotStream;
import dev.lakeplan.lookahead.Start;
import dev.lakeplan.lookahead.StreamOptions;
import dev.lakeplan.lookahead.iceberg.IcebergLogs;
import dev.lakeplan.lookahead.spi.FollowException;
import dev.lakeplan.lookahead.spi.FollowedTable;
import dev.lakeplan.planner.Filter;
import dev.lakeplan.planner.UnsupportedScanException;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.List;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.rest.ResourcePaths;

/**
 * Follows a table by long polls. The client keeps the cursor, so any replica can answer the next.
 */
final class TailRoutes implements RouteGroup {
  /** Shorter than the time that a server gives requests when it stops. */
  private static final int MAX_WAIT_MILLIS = 15_000;

  private static final int MAX_EVENTS = 100;

  /** Few, since many polls run at once. */
  private static final int WORKERS = 8;

  private static final List<String> PARAMETERS =
      List.of(
          "cursor", "from", "where", "branch", "on-change", "catch-up", "wait-ms", "max-snapshots");

  private final TableSource tables;
  private final IcebergLogs logs;

  @Inject
  TailRoutes(TableSource tables, IcebergLogs logs) {
    this.tables = tables;
    this.logs = logs;
  }

  @Override
  public List<Route> routes() {
    return List.of(
        new Route("GET", ResourcePaths.V1_TABLE + "/tail", Access.READ, this::poll)
            .with(Route.Trait.UNQUEUED));
  }

  private Reply poll(Call call) {
    call.checkQueryNames(PARAMETERS);

    FollowedTable<FileScanTask> table =
        logs.of(
            () -> tables.current(call),
            call.query("branch").orElse(SnapshotRef.MAIN_BRANCH),
            call.query("where").map(Filter::parse).orElse(Filter.of(Expressions.alwaysTrue())));
    int most = number(call, "max-snapshots", 1, MAX_EVENTS);
    Duration wait = Duration.ofMillis(number(call, "wait-ms", 0, MAX_WAIT_MILLIS));
    String onChange = choice(call, "on-change", "skip", "emit", "stop");
    StreamOptions options =
        StreamOptions.defaults()
            .withStart(
                call.query("cursor")
                    .<Start>map(Start.Cursor::new)
                    .orElseGet(() -> Start.parse(call.query("from").orElse("latest"))))
            .withStopAtChanges(onChange.equals("stop"))
            .withEmitChanges(onChange.equals("emit"))
            .withCatchUp(choice(call, "catch-up", "false", "true").equals("true"))
            .withLookahead(most, WORKERS);
    TailAnswer<FileScanTask> answer = new TailAnswer<>(table);
    try (SnapshotStream<FileScanTask> stream = SnapshotStream.open(table, options)) {
      try {
        boolean more = stream.next(wait, answer::add, answer::addChange);
        while (more && answer.hasRoom(most)) {
          more = stream.next(Duration.ZERO, answer::add, answer::addChange);
        }
      } catch (FollowException | UnsupportedScanException e) {
        // What came before it is sent. The next poll meets the failure again.
        if (answer.isEmpty()) {
          throw e;
        }
      }
      String cursor = stream.cursor().orElseThrow();
      return new Reply.Json(out -> answer.write(cursor, ReportJson.generator(out)));
    } catch (NoSuchTableException e) {
      throw call.query("cursor").isEmpty()
          ? e
          : new FollowException(
              FollowException.Reason.DROPPED,
              TableSource.nameIn(call) + " was dropped or renamed",
              e);
    }
  }

  private static int number(Call call, String name, int least, int most) {
    String text = call.query(name).orElse(Integer.toString(most));
    if (!text.matches("\\d{1,9}") || Integer.parseInt(text) < least) {
      throw new BadRequestException("%s must be a number from %d up, not '%s'", name, least, text);
    }
    return Math.min(most, Integer.parseInt(text));
  }

  /** The first of the choices is the default. */
  private static String choice(Call call, String name, String... choices) {
    String text = call.query(name).orElse(choices[0]);
    if (!List.of(choices).contains(text)) {
      throw new BadRequestException(
          "%s must be %s or %s, not '%s'",
          name, String.join(", ", List.of(choices).subList(1, choices.length)), choices[0], text);
    }
    return text;
  }
}
