package dev.lakeplan.distribution.config;

import static java.util.Objects.requireNonNull;

import dev.lakeplan.batch.InvalidOptionsException;
import dev.lakeplan.upkeep.UpkeepPolicy;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * How tables are kept tidy.
 *
 * @param tables the patterns and folders of the tables that the server keeps
 * @param policy the options for tables whose properties do not set them
 * @param interval the pause between two checks of those tables for new commits
 * @param threads the threads for quick jobs. As many again run the slow ones.
 * @param memoryBytes the heap that all of the server's jobs together may fill
 * @param flinkAddress the cluster that runs large jobs, if any
 * @param flinkFromBytes the size from which a job is large
 * @param flinkParallelism the sub-tasks of such a job
 */
public record UpkeepConfig(
    List<String> tables,
    UpkeepPolicy policy,
    Duration interval,
    int threads,
    long memoryBytes,
    Optional<String> flinkAddress,
    long flinkFromBytes,
    int flinkParallelism) {
  static UpkeepConfig defaults() {
    return parse(new RawSettings(List.of()));
  }

  static UpkeepConfig parse(RawSettings raw) {
    UpkeepPolicy policy = UpkeepPolicy.defaults();
    for (String[] option : raw.list(Key.UPKEEP_POLICY, String[].class)) {
      policy = policy.with(option[0], option[1]);
    }
    try {
      requireNonNull(policy.cleanRequest());
    } catch (InvalidOptionsException e) {
      raw.addMistake(Key.UPKEEP_POLICY.property() + ": " + e.getMessage());
    }
    return new UpkeepConfig(
        raw.list(Key.UPKEEP, String.class),
        policy,
        raw.value(Key.UPKEEP_INTERVAL, Duration.class),
        raw.value(Key.UPKEEP_THREADS, Integer.class),
        raw.optional(Key.UPKEEP_MEMORY, Long.class).orElse(Runtime.getRuntime().maxMemory() / 4),
        raw.optional(Key.UPKEEP_FLINK_ADDRESS, String.class),
        raw.value(Key.UPKEEP_FLINK_FROM, Long.class),
        raw.value(Key.UPKEEP_FLINK_PARALLELISM, Integer.class));
  }
}
