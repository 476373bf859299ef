package dev.lakeplan.planner.core.oracle;

import dev.lakeplan.planner.ScanPlanner;
import dev.lakeplan.planner.core.ColumnarPlanner;
import dev.lakeplan.planner.core.PlannerConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Planners whose indexes are in every state. All must give the same answers. */
final class Planners implements AutoCloseable {
  enum State {
    FRESH,
    WARM,
    /** New, on a cache directory that earlier planners filled. */
    RELOADED,
    STARVED,
    STARVED_WITH_DIRECTORY
  }

  private final Path folder;
  private final PlannerConfig config;
  private final int batchSize;
  private final Map<State, ScanPlanner> open = new EnumMap<>(State.class);

  Planners(Dice dice, int batchSize) throws IOException {
    this.folder = Files.createTempDirectory("lakeplan-oracle");
    this.batchSize = batchSize;
    this.config = PlannerConfig.defaults().withBatchSize(batchSize);
    PlannerConfig starved = config.withMemoryBytes(dice.oneOf(1L, 5_000L, 50_000L));
    open.put(State.WARM, new ColumnarPlanner(config));
    open.put(State.STARVED, new ColumnarPlanner(starved));
    open.put(
        State.STARVED_WITH_DIRECTORY,
        new ColumnarPlanner(
            starved
                .withCacheDirectory(folder.resolve("starved"))
                .withCacheBytes(dice.oneOf(1L, 10_000L, 1L << 30))));
  }

  int batchSize() {
    return batchSize;
  }

  /** A planner in that state. It is usable until the same state is asked for again. */
  ScanPlanner in(State state) {
    if (state == State.FRESH || state == State.RELOADED) {
      Optional.ofNullable(open.remove(state)).ifPresent(ScanPlanner::close);
      open.put(
          state,
          new ColumnarPlanner(
              state == State.FRESH
                  ? config
                  : config.withCacheDirectory(folder.resolve("reloaded"))));
    }
    return open.get(state);
  }

  @Override
  public void close() throws IOException {
    open.values().forEach(ScanPlanner::close);
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }
}
