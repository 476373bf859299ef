package dev.lakeplan.benchmarks;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** The measured rounds of one contender on one case. Round n has the same literals for all. */
record Samples(List<Timed> rounds) {
  private static final long WARM_UP_NANOS = Duration.ofSeconds(4).toNanos();
  private static final long MEASURE_NANOS = Duration.ofSeconds(2).toNanos();
  private static final int MAX_ROUNDS = 200;

  static Samples take(int count, IntFunction<Timed> round) {
    return new Samples(IntStream.range(0, count).mapToObj(round).toList());
  }

  /**
   * Warms up on literals of its own, then measures: each for a while, and the latter at least so
   * often.
   */
  static Samples takeWarm(int fewest, IntFunction<Timed> round) {
    long start = System.nanoTime();
    for (int i = -1; System.nanoTime() - start < WARM_UP_NANOS; i--) {
      requireNonNull(round.apply(i));
    }
    List<Timed> rounds = new ArrayList<>();
    start = System.nanoTime();
    while (rounds.size() < fewest
        || (rounds.size() < MAX_ROUNDS && System.nanoTime() - start < MEASURE_NANOS)) {
      rounds.add(round.apply(rounds.size()));
    }
    return new Samples(rounds);
  }

  /** The time in nanoseconds that the given share of rounds stayed within. */
  long percentile(double share) {
    long[] sorted = rounds.stream().mapToLong(Timed::nanos).sorted().toArray();
    return sorted[(int) Math.ceil(share * sorted.length) - 1];
  }

  long median() {
    return percentile(0.5);
  }

  /** The median of any measure of some rounds. */
  static <T> double median(List<T> rounds, ToDoubleFunction<T> measure) {
    return rounds.stream().mapToDouble(measure).sorted().toArray()[(rounds.size() - 1) / 2];
  }

  long files() {
    return rounds.get(0).answer().files();
  }

  /** These samples, after checking that each round which both ran had the same plan. */
  Samples agreeingWith(Samples peer) {
    for (int i = 0; i < Math.min(rounds.size(), peer.rounds.size()); i++) {
      if (!rounds.get(i).answer().equals(peer.rounds.get(i).answer())) {
        throw new IllegalStateException(
            "The plans differ in round "
                + i
                + ": "
                + rounds.get(i).answer()
                + " and "
                + peer.rounds.get(i).answer());
      }
    }
    return this;
  }
}
