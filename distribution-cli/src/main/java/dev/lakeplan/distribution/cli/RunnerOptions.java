package dev.lakeplan.distribution.cli;

import dev.lakeplan.batch.BatchRunner;
import dev.lakeplan.batch.InvalidOptionsException;
import dev.lakeplan.batch.ThreadRunner;
import dev.lakeplan.distribution.assembly.internal.Runners;
import dev.lakeplan.distribution.assembly.internal.TableReference;
import dev.lakeplan.distribution.config.Settings;
import jakarta.inject.Inject;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of every command that runs a batch job. */
final class RunnerOptions {
  /** What any runner is made from. */
  record Context(Settings settings, Runners runners, TableReference table) {
    @Inject
    Context {}
  }

  private static final String LOCAL = "local";
  private static final String FLINK = "flink";

  @Option(
      names = "--runner",
      paramLabel = "local|flink",
      description = "Run sub-tasks on threads, or as a Flink job. Default: local")
  private @Nullable String name;

  @Option(
      names = "--flink-address",
      paramLabel = "HOST:PORT",
      description = "The REST port of a Flink cluster. Default: an embedded cluster")
  private @Nullable String address;

  BatchRunner runner(Context context) {
    String chosen = Objects.requireNonNullElse(name, LOCAL);
    if (address != null && !chosen.equals(FLINK)) {
      throw new InvalidOptionsException("--flink-address needs --runner flink");
    }
    if (chosen.equals(LOCAL)) {
      return new ThreadRunner(context.settings().workspace());
    }
    return context.runners().of(chosen, Optional.ofNullable(address), context.table());
  }
}
