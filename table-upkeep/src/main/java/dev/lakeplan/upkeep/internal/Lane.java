package dev.lakeplan.upkeep.internal;

import dev.lakeplan.batch.internal.Cores;
import dev.lakeplan.upkeep.Need;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A few threads of low priority, each of which keeps one core busy at most. Work with the earliest
 * deadline goes first. A poor ratio of gain to cost only makes a deadline later, so no work waits
 * for ever.
 */
final class Lane {
  private static final Duration LONGEST_HANDICAP = Duration.ofMinutes(10);

  /** The cost for each unit of gain that gets half of the longest handicap. */
  private static final double MIDDLING_COST = 16 << 20;

  /** What any job costs, in its lease, its history and its commit. */
  private static final long FIXED_COST = 4 << 20;

  private record Work(Instant deadline, Runnable body) implements Runnable {
    @Override
    public void run() {
      body.run();
    }
  }

  private final ThreadPoolExecutor threads;

  @SuppressWarnings("ThreadPriorityCheck") // Only the speed of queries depends on it.
  Lane(String name, int count) {
    AtomicInteger made = new AtomicInteger();
    threads =
        new ThreadPoolExecutor(
            count,
            count,
            1,
            TimeUnit.MINUTES,
            new PriorityBlockingQueue<>(16, Comparator.comparing(work -> ((Work) work).deadline())),
            body -> {
              Thread thread =
                  new Thread(
                      () -> {
                        Cores.limit(1);
                        body.run();
                      },
                      "lakeplan-upkeep-" + name + "-" + made.getAndIncrement());
              thread.setDaemon(true);
              thread.setPriority(Thread.MIN_PRIORITY);
              return thread;
            },
            new ThreadPoolExecutor.DiscardPolicy());
    threads.allowCoreThreadTimeOut(true);
  }

  /** How long jobs give way to those that came later. */
  static Duration handicap(List<Need> jobs) {
    double cost =
        (double) (FIXED_COST + jobs.stream().mapToLong(Need::costBytes).sum())
            / (1 + jobs.stream().mapToLong(Need::gain).sum());
    return Duration.ofMillis((long) (LONGEST_HANDICAP.toMillis() * cost / (cost + MIDDLING_COST)));
  }

  void submit(Duration handicap, Runnable body) {
    threads.execute(new Work(Instant.now().plus(handicap), body));
  }

  /** Interrupts the running work, and drops the rest. */
  void stop() {
    threads.shutdownNow();
  }

  boolean awaitStop(Duration time) throws InterruptedException {
    return threads.awaitTermination(time.toMillis(), TimeUnit.MILLISECONDS);
  }
}
