package dev.lakeplan.planner.core.internal.index;

import dev.lakeplan.planner.core.internal.MemoryBudget;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;

/**
 * What one table's manifests may take of the index's threads, cores and memory at once. The shared
 * queues then hold only a few of any table's, so a small table's plan does not wait for the whole
 * of a large one's.
 */
final class TableShare implements Executor {

  /** Enough to hide the latency of an object store. */
  static final int THREADS = 32;

  final MemoryBudget fetching = new MemoryBudget(16);
  final Semaphore cores = new Semaphore(IndexBuilder.CORES);

  private final Executor pool;
  private final Queue<Runnable> waiting = new ArrayDeque<>();
  private int running;

  TableShare(Executor pool) {
    this.pool = pool;
  }

  @Override
  public void execute(Runnable task) {
    synchronized (this) {
      if (running == THREADS) {
        waiting.add(task);
        return;
      }
      running++;
    }
    try {
      start(task);
    } catch (RuntimeException | Error e) {
      next();
      throw e;
    }
  }

  private void start(Runnable task) {
    pool.execute(
        () -> {
          try {
            task.run();
          } finally {
            next();
          }
        });
  }

  /** The next task goes to the back of the pool's queue, behind those of other tables. */
  private void next() {
    Runnable task;
    synchronized (this) {
      task = waiting.poll();
      if (task == null) {
        running--;
        return;
      }
    }
    try {
      start(task);
    } catch (RejectedExecutionException closing) {
      task.run();
      next();
    }
  }
}
