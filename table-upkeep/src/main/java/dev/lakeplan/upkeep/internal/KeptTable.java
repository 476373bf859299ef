package dev.lakeplan.upkeep.internal;

import dev.lakeplan.format.FormatTable;
import dev.lakeplan.format.TableState;
import dev.lakeplan.upkeep.JobKind;
import dev.lakeplan.upkeep.JobRecord;
import dev.lakeplan.upkeep.Need;
import dev.lakeplan.upkeep.UpkeepPolicy;
import dev.lakeplan.upkeep.UpkeepReport;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One table of the service. One thread polls it, and at most one visit is under way. */
final class KeptTable {
  private static final Logger LOG = LoggerFactory.getLogger(UpkeepService.class);

  /** Jobs that read more than this leave the lane of the quick ones. */
  private static final long LARGE_BYTES = 256 << 20;

  /** So does a table whose last visit took longer than this. */
  private static final Duration SLOW = Duration.ofSeconds(10);

  /** A table rests this many times as long as it took to assess. */
  private static final int REST = 9;

  private final UpkeepService.Listed listed;
  private final Toolkit toolkit;
  private final Lane quick;
  private final Lane slow;
  private final Pace pace;
  private final Schedule schedule = new Schedule();
  private @Nullable FormatTable table;
  private int pollFailures;
  private Instant nextPoll = Instant.MIN;
  private volatile UpkeepService.State polled = UpkeepService.State.PENDING;
  private volatile boolean visiting;
  private volatile boolean wasSlow;

  KeptTable(UpkeepService.Listed listed, Toolkit toolkit, Lane quick, Lane slow, Pace pace) {
    this.pace = pace;
    this.listed = listed;
    this.toolkit = toolkit;
    this.quick = quick;
    this.slow = slow;
  }

  /**
   * Reads the table's pointer, and starts a visit if one is due.
   *
   * @param chosen whether a pattern names it. If not, its property must.
   */
  void poll(boolean chosen) {
    Instant now = Instant.now();
    if (now.isBefore(nextPoll)) {
      return;
    }
    try {
      FormatTable open = table == null ? listed.opener().get() : table;
      table = open;
      TableState state = open.state();
      UpkeepPolicy policy = toolkit.policy().forTable(state.properties());
      pollFailures = 0;
      boolean wanted = chosen || UpkeepPolicy.isAskedFor(state.properties());
      if (!wanted || Round.objection(state, policy).isPresent()) {
        polled = UpkeepService.State.PAUSED;
        return;
      }
      polled = UpkeepService.State.TIDY;
      schedule.observe(state, policy.delay(), now);
      if (!visiting) {
        schedule.take(now).ifPresent(visit -> start(open, visit));
      }
    } catch (NoSuchTableException e) {
      polled = UpkeepService.State.PAUSED; // The next listing leaves it out.
    } catch (RuntimeException | OutOfMemoryError e) {
      polled = UpkeepService.State.FAILING;
      if (pollFailures++ == 0 && !Thread.currentThread().isInterrupted()) {
        LOG.warn("Cannot keep {}: {}", listed.name(), toolkit.describer().apply(e));
      }
      // A poll that ran into a timeout has kept all other tables waiting.
      Duration rest = Duration.between(now, Instant.now()).multipliedBy(REST);
      nextPoll =
          Instant.now().plus(rest).plus(Schedule.backOff(Duration.ZERO, Math.min(pollFailures, 6)));
    }
  }

  private void start(FormatTable open, Schedule.Visit visit) {
    visiting = true;
    (wasSlow ? slow : quick).submit(Duration.ZERO, () -> guarded(visit, () -> assess(open, visit)));
  }

  private void assess(FormatTable open, Schedule.Visit visit) {
    Instant start = Instant.now();
    Round round = new Round(toolkit, open, pace.forRound());
    round.assess(visit.kinds(), visit.quiet());
    Duration took = Duration.between(start, Instant.now());
    List<Need> due = round.due();
    if (due.isEmpty()) {
      run(round, visit, took);
      return;
    }
    boolean large =
        took.compareTo(SLOW) > 0
            || wasSlow
            || due.stream()
                .anyMatch(need -> need.job() == JobKind.CLEAN || need.costBytes() > LARGE_BYTES);
    (large ? slow : quick)
        .submit(Lane.handicap(due), () -> guarded(visit, () -> run(round, visit, took)));
  }

  private void run(Round round, Schedule.Visit visit, Duration assessment) {
    Instant start = Instant.now();
    UpkeepReport report = round.run();
    Instant now = Instant.now();
    wasSlow = Duration.between(start, now).plus(assessment).compareTo(SLOW) > 0;
    for (JobKind kind : visit.kinds()) {
      if (report.jobs().stream()
          .anyMatch(job -> job.job() == kind && job.state() != JobRecord.State.DONE)) {
        schedule.failed(kind, now);
      } else if (report.skipped() != null) {
        schedule.postpone(kind, now);
      } else {
        schedule.succeeded(kind, round.period(kind), assessment.multipliedBy(REST), now);
      }
    }
    visiting = false;
  }

  private void guarded(Schedule.Visit visit, Runnable step) {
    try {
      step.run();
    } catch (RuntimeException | Error e) {
      if (!(e instanceof NoSuchTableException) && !Thread.currentThread().isInterrupted()) {
        LOG.warn("Cannot keep {}: {}", listed.name(), toolkit.describer().apply(e));
      }
      visit.kinds().forEach(kind -> schedule.failed(kind, Instant.now()));
      visiting = false;
    }
  }

  UpkeepService.State state() {
    if (polled != UpkeepService.State.TIDY) {
      return polled;
    } else if (schedule.isFailing()) {
      return UpkeepService.State.FAILING;
    }
    return visiting || schedule.isPending()
        ? UpkeepService.State.PENDING
        : UpkeepService.State.TIDY;
  }

  /** Closes the table, unless a visit still uses it. Returns whether it did. */
  boolean release() {
    if (!visiting && table != null) {
      table.close();
    }
    return !visiting;
  }
}
