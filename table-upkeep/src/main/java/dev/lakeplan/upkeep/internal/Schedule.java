package dev.lakeplan.upkeep.internal;

import dev.lakeplan.format.TableState;
import dev.lakeplan.upkeep.JobKind;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;

/**
 * When each kind of job is next considered for one table. It reads no clock and no table, and is
 * thread-safe.
 */
final class Schedule {
  private static final Set<JobKind> AFTER_COMMITS =
      EnumSet.of(JobKind.COMPACT, JobKind.MANIFESTS, JobKind.INDEX);
  private static final Duration LONGEST_BACK_OFF = Duration.ofHours(1);
  private static final Duration SHORTEST_BACK_OFF = Duration.ofSeconds(1);

  /** The kinds that are due, and whether the table has been without commits for the delay. */
  record Visit(Set<JobKind> kinds, boolean quiet) {}

  private final Map<JobKind, Instant> next = new EnumMap<>(JobKind.class);
  private final Map<JobKind, Instant> notBefore = new EnumMap<>(JobKind.class);
  private final Map<JobKind, Integer> failures = new EnumMap<>(JobKind.class);
  private String version = "";
  private Map<String, String> properties = Map.of();
  private Duration delay = Duration.ZERO;
  private Instant lastChange = Instant.MIN;

  /** Takes in what a poll has found. New properties may mend a failure, so they end its wait. */
  synchronized void observe(TableState state, Duration policyDelay, Instant now) {
    boolean reconfigured = version.isEmpty() || !state.properties().equals(properties);
    if (!reconfigured && state.version().equals(version)) {
      return;
    }
    version = state.version();
    properties = state.properties();
    delay = policyDelay;
    lastChange = now;
    if (reconfigured) {
      notBefore.clear();
    }
    (reconfigured ? EnumSet.allOf(JobKind.class) : AFTER_COMMITS)
        .forEach(kind -> atLatest(kind, now.plus(delay)));
  }

  private void atLatest(JobKind kind, Instant time) {
    next.merge(kind, time, BinaryOperator.minBy(Comparator.naturalOrder()));
  }

  /** Takes the kinds that are due off the schedule. */
  synchronized Optional<Visit> take(Instant now) {
    Set<JobKind> kinds = EnumSet.noneOf(JobKind.class);
    next.forEach(
        (kind, time) -> {
          if (!time.isAfter(now) && !notBefore.getOrDefault(kind, now).isAfter(now)) {
            kinds.add(kind);
          }
        });
    next.keySet().removeAll(kinds);
    boolean quiet = !lastChange.plus(delay).isAfter(now);
    if (!quiet && kinds.contains(JobKind.COMPACT)) {
      // More is worth packing once the commits have stopped.
      AFTER_COMMITS.forEach(kind -> atLatest(kind, lastChange.plus(delay)));
    }
    return kinds.isEmpty() ? Optional.empty() : Optional.of(new Visit(kinds, quiet));
  }

  /**
   * Notes that a kind has been dealt with.
   *
   * @param period after how long it is due again without a commit, if ever
   * @param rest how long it must wait in any case
   */
  synchronized void succeeded(JobKind kind, Optional<Duration> period, Duration rest, Instant now) {
    failures.remove(kind);
    notBefore.put(kind, now.plus(rest));
    period.ifPresent(time -> atLatest(kind, now.plus(time.compareTo(delay) < 0 ? delay : time)));
  }

  /** Tries a kind again after the delay, as when another replica has the table. */
  synchronized void postpone(JobKind kind, Instant now) {
    atLatest(kind, now.plus(delay));
  }

  /** Tries a kind again after a wait that doubles with each failure, whatever is committed. */
  synchronized void failed(JobKind kind, Instant now) {
    Instant time = now.plus(backOff(delay, failures.merge(kind, 1, Integer::sum)));
    notBefore.put(kind, time);
    atLatest(kind, time);
  }

  static Duration backOff(Duration first, int failures) {
    Duration wait =
        Collections.max(List.of(first, SHORTEST_BACK_OFF))
            .multipliedBy(1L << Math.min(failures, 12));
    return Collections.min(List.of(wait, LONGEST_BACK_OFF));
  }

  synchronized boolean isFailing() {
    return !failures.isEmpty();
  }

  /** Whether commits wait to be looked at. */
  synchronized boolean isPending() {
    return AFTER_COMMITS.stream().anyMatch(next::containsKey);
  }
}
