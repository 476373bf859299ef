package dev.lakeplan.upkeep.internal;

import dev.lakeplan.batch.Progress;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Slows the service's jobs while the server answers queries. A low priority is not enough, because
 * what a job allocates makes the garbage collector stop the queries too. It is thread-safe.
 */
public final class Pace {
  /** The share of the machine that jobs get while there are queries. */
  private static final double SHARE = 1.0 / 8;

  private static final long BUSY_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long SHORTEST_STEP_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

  /** A longer step has mostly waited, as for its turn or for storage. */
  private static final long LONGEST_STEP_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  private final double cores;
  private volatile long lastQuery = System.nanoTime() - BUSY_NANOS;
  private long paidUntil = System.nanoTime();

  public Pace(int machineCores) {
    this.cores = machineCores * SHARE;
  }

  /** Notes that a query was answered just now. */
  public void noteQuery() {
    lastQuery = System.nanoTime();
  }

  /** How long a job must rest after a step, so that all jobs together keep to their share. */
  synchronized long restAfter(long stepNanos, long now) {
    if (now - lastQuery >= BUSY_NANOS) {
      paidUntil = now;
      return 0;
    }
    long step = Math.min(stepNanos, LONGEST_STEP_NANOS);
    paidUntil = (paidUntil - (now - step) > 0 ? paidUntil : now - step) + (long) (step / cores);
    return Math.max(0, paidUntil - now);
  }

  /** The progress of one round, which rests when it is told of a step. */
  Progress forRound() {
    return new Progress() {
      private long resumed = System.nanoTime();

      @Override
      public synchronized void report(String stage, long done, long total) {
        long now = System.nanoTime();
        if (now - resumed >= SHORTEST_STEP_NANOS) {
          LockSupport.parkNanos(restAfter(now - resumed, now));
          resumed = System.nanoTime();
        }
      }
    };
  }
}
