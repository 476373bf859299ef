package dev.lakeplan.distribution.rest;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Whose turn it is to commit to one table; see {@link CommitTurns}. Every wait has an end. */
final class TableTurn {
  /** How long a turn lasts if no commit ends it. */
  private static final long TURN = Duration.ofSeconds(1).toNanos();

  /** The least that another commit waits for the holder's. */
  private static final long GRACE = Duration.ofMillis(50).toNanos();

  /** Well within the minute after which Iceberg's clients give a request up. */
  private static final long PATIENCE = Duration.ofSeconds(10).toNanos();

  /** A commit that runs. */
  interface Commit {
    void end(boolean won);
  }

  private final Deque<Object> losers = new ArrayDeque<>();
  private @Nullable String holder;
  private long heldSince;
  private int running;

  /** Takes the turn after the losers who came earlier. */
  synchronized void reserve(String connection) {
    Object place = new Object();
    losers.add(place);
    boolean free = waitOut(() -> running > 0 || losers.peek() != place ? PATIENCE : heldFor(TURN));
    losers.remove(place);
    if (free) {
      holder = connection;
      heldSince = System.nanoTime();
    }
    notifyAll();
  }

  /**
   * Starts a commit once no other runs. It gives the turn's holder as long again as that has had,
   * since a writer that loaded the table at the same time is about as quick.
   *
   * @param aside runs a wait, or declines to
   */
  Commit enter(String connection, Consumer<Runnable> aside) {
    long arrived = System.nanoTime();
    LongSupplier left =
        () ->
            running > 0
                ? PATIENCE
                : connection.equals(holder) || heldSince - arrived > 0
                    ? 0
                    : heldFor(
                        Math.min(TURN, arrived - heldSince + Math.max(GRACE, arrived - heldSince)));
    Commit commit = won -> end(connection, won);
    synchronized (this) {
      if (left.getAsLong() <= 0) {
        running++;
        return commit;
      }
    }
    AtomicReference<Commit> started = new AtomicReference<>(won -> {});
    aside.accept(
        () -> {
          synchronized (this) {
            waitOut(left);
            running++;
            started.set(commit);
          }
        });
    return requireNonNull(started.get());
  }

  private synchronized void end(String connection, boolean won) {
    running--;
    if (won || connection.equals(holder)) {
      holder = null;
    }
    notifyAll();
  }

  /** How much is left of a time that began with the turn. */
  private long heldFor(long nanos) {
    return holder == null ? 0 : heldSince + nanos - System.nanoTime();
  }

  /** Waits until no time is left of what a function asks for, and tells whether that came. */
  private boolean waitOut(LongSupplier nanosLeft) {
    long deadline = System.nanoTime() + PATIENCE;
    try {
      for (long left = nanosLeft.getAsLong(); left > 0; left = nanosLeft.getAsLong()) {
        long patience = deadline - System.nanoTime();
        if (patience <= 0) {
          return false;
        }
        TimeUnit.NANOSECONDS.timedWait(this, Math.min(left, patience));
      }
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}
