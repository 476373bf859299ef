package dev.lakeplan.batch.internal;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Repeats an action on a thread of its own, to show other processes that this one is alive. */
public final class Heartbeat implements AutoCloseable {
  private final CountDownLatch closed = new CountDownLatch(1);
  private final Thread thread;

  /** The first beat comes after one period. The action must handle its own failures. */
  public Heartbeat(Duration period, Runnable beat) {
    thread = new Thread(() -> repeat(period, beat), "lakeplan-heartbeat");
    thread.setDaemon(true);
    thread.start();
  }

  private void repeat(Duration period, Runnable beat) {
    try {
      while (!closed.await(period.toMillis(), TimeUnit.MILLISECONDS)) {
        beat.run();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Waits for a beat that is under way, so that none comes afterwards. */
  @Override
  public void close() {
    closed.countDown();
    Threads.join(List.of(thread), () -> {});
  }
}
