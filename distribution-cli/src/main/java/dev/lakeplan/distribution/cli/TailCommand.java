package dev.lakeplan.distribution.cli;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeExecutor;
import dev.failsafe.RetryPolicy;
import dev.lakeplan.batch.InvalidOptionsException;
import dev.lakeplan.distribution.assembly.internal.TableReference;
import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.format.FormatTable;
import dev.lakeplan.iceberg.WarehouseConfig;
import dev.lakeplan.lookahead.NamedConsumer;
import dev.lakeplan.lookahead.SnapshotStream;
import dev.lakeplan.lookahead.Start;
import dev.lakeplan.lookahead.StreamOptions;
import dev.lakeplan.lookahead.spi.FollowException;
import dev.lakeplan.lookahead.spi.FollowException.Reason;
import dev.lakeplan.lookahead.spi.FollowedTable;
import dev.lakeplan.planner.Filter;
import jakarta.inject.Inject;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.apache.iceberg.SnapshotRef;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "tail",
    description = "Prints the files that are appended to a table, commit by commit.")
final class TailCommand implements Callable<Integer> {
  private enum OnChange {
    SKIP,
    STOP,
    EMIT
  }

  record Parts(
      FormatTable table, TableReference reference, WarehouseConfig warehouse, FileIO storage) {
    @Inject
    Parts {}
  }

  private final Session session;

  @Option(
      names = "--from",
      paramLabel = "START",
      description = "earliest, latest, latest-full, a snapshot id or a time. Default: latest")
  private String from = "latest";

  @Option(
      names = "--consumer",
      paramLabel = "ID",
      description = "Store the position under this name, and resume from it.")
  private @Nullable String consumer;

  @Option(names = "--reset", description = "Drop the consumer's stored position, and obey --from.")
  private boolean reset;

  @Option(
      names = "--where",
      paramLabel = "EXPR",
      description = "Keep the files that may hold matching rows.")
  private @Nullable String where;

  @Option(names = "--branch", paramLabel = "NAME", description = "Default: main")
  private String branch = SnapshotRef.MAIN_BRANCH;

  @Option(
      names = "--on-change",
      paramLabel = "skip|stop|emit",
      description =
          "What to do at an overwrite or delete. emit prints its files. Default: skip, with a notice")
  private OnChange onChange = OnChange.SKIP;

  @Option(names = "--catch-up", description = "Print all that was appended so far as one plan.")
  private boolean catchUp;

  @Option(names = "--no-follow", description = "End after the snapshots that there are now.")
  private boolean noFollow;

  @Mixin private final TableOptions table = new TableOptions();

  TailCommand(Session session) {
    this.session = session;
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    StreamOptions options =
        StreamOptions.defaults()
            .withStart(Usage.parse("--from", from, Start::parse))
            .withStopAtChanges(onChange == OnChange.STOP)
            .withEmitChanges(onChange == OnChange.EMIT)
            .withCatchUp(catchUp)
            .withFollow(!noFollow);
    Filter filter = Usage.filter(where);
    if (reset && consumer == null) {
      throw new InvalidOptionsException("--reset needs --consumer");
    }
    try {
      return session.onTable(
          table,
          false,
          Parts.class,
          parts -> {
            follow(
                parts.table().follow(branch, filter),
                consumer == null ? options : options.withConsumer(named(consumer, parts)));
            return ExitCode.OK;
          });
    } catch (FollowException e) {
      if (consumer != null && (e.reason().losesPosition() || e.reason() == Reason.CHANGED_ROWS)) {
        throw new IllegalStateException(e.getMessage() + ": add --reset and --from", e);
      }
      throw e;
    }
  }

  /** Orphan-file removal spares a folder whose name starts with an underscore. */
  private NamedConsumer named(String name, Parts parts) {
    Location folder =
        parts
            .reference()
            .location()
            .map(at -> at.resolve("_lakeplan"))
            .orElseGet(parts.warehouse()::stateDirectory)
            .resolve("consumers");
    NamedConsumer named =
        Usage.parse("--consumer", name, text -> NamedConsumer.in(parts.storage(), folder, text));
    return reset ? named.withReset() : named;
  }

  private <F> void follow(FollowedTable<F> log, StreamOptions options) {
    TailOutput<F> output = new TailOutput<>(session, log, table.json);
    try (SnapshotStream<F> stream = SnapshotStream.open(log, options)) {
      if (consumer != null && !reset && !stream.hasResumed()) {
        session.warn(
            "The consumer %s has no position yet, and starts from %s".formatted(consumer, from));
      }
      FailsafeExecutor<Boolean> retrying = Failsafe.with(whileUnreachable());
      while (!stream.hasEnded()) {
        retrying.get(() -> stream.next(Duration.ofMinutes(1), output::print, output::printChange));
      }
    }
  }

  /** A command that follows its table outlasts an outage of any length. */
  private RetryPolicy<Boolean> whileUnreachable() {
    return RetryPolicy.<Boolean>builder()
        .handleIf(
            e -> e instanceof FollowException failure && failure.reason() == Reason.UNREACHABLE)
        .withMaxRetries(noFollow ? 0 : -1)
        .withBackoff(Duration.ofMillis(250), Duration.ofSeconds(30))
        .onRetryScheduled(
            retry -> session.warn(retry.getLastException().getMessage() + ". Trying again"))
        .build();
  }
}
