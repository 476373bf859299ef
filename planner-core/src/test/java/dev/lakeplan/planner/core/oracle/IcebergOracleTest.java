package dev.lakeplan.planner.core.oracle;

import java.io.IOException;
import java.util.Random;
import net.jqwik.api.AfterFailureMode;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.lifecycle.AddLifecycleHook;
import net.jqwik.api.lifecycle.AfterProperty;

/**
 * Builds random table histories and scans, and holds each plan against two judges: Iceberg's own
 * planner, and the rows from which the files' metadata was derived.
 *
 * <p>{@code -Doracle.tries=5000 -Doracle.seed=7} makes a longer, different run. A failure prints
 * the {@code -Doracle.history} that repeats it alone. After a change to a generator, the short run
 * may need another seed to reach every case that {@link Coverage} asks for.
 */
class IcebergOracleTest {
  private static final int ROUNDS = 2;
  private static final int SCANS_PER_ROUND = 6;

  private final Coverage coverage = new Coverage();
  private boolean failed;

  @Property(tries = 40, seed = "3", afterFailure = AfterFailureMode.RANDOM_SEED)
  @AddLifecycleHook(RunSettings.class)
  void plansMatchIcebergsAndLoseNoRow(@ForAll("historySeeds") long seed) throws IOException {
    Dice dice = new Dice(seed);
    History history = new History(dice);
    int batchSize =
        history.isLarge() ? dice.oneOf(50, 64, 129, 1000) : dice.oneOf(1, 2, 3, 7, 1000);
    try (Planners planners = new Planners(dice, batchSize)) {
      // The planners live through commits, so an index made in one round serves the next.
      for (int round = 0; round < ROUNDS; round++) {
        history.advance(dice.between(round == 0 ? 0 : 4, 9));
        for (int scan = 0; scan < SCANS_PER_ROUND; scan++) {
          new ScanTrial(dice, history, planners, coverage).run();
        }
      }
    } catch (RuntimeException | AssertionError e) {
      failed = true;
      throw new AssertionError(
          "Repeat with -Doracle.history=%d%n%s%n%s".formatted(seed, history, e.getMessage()), e);
    }
  }

  @Provide
  Arbitrary<Long> historySeeds() {
    return RunSettings.HISTORY == null
        ? Arbitraries.randomValue(Random::nextLong)
        : Arbitraries.just(RunSettings.HISTORY);
  }

  @AfterProperty
  void everyCaseWasReached() {
    if (!failed && RunSettings.isThorough()) {
      coverage.assertComplete();
    }
  }
}
