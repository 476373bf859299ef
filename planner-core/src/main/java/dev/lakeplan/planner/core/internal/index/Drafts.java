package dev.lakeplan.planner.core.internal.index;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The manifests whose images are drafts. One thread finishes them while no scan meets new ones. A
 * draft that it misses is finished by the first scan that needs more of it.
 */
final class Drafts implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Drafts.class);
  private static final long QUIET_NANOS = Duration.ofMillis(300).toNanos();
  private static final int MAX_WAITING = 10_000;

  private final Consumer<Manifest> finisher;
  private final Map<String, Manifest> waiting = new LinkedHashMap<>();
  private long lastAdded;
  private @Nullable Thread thread;
  private boolean closed;

  Drafts(Consumer<Manifest> finisher) {
    this.finisher = finisher;
  }

  synchronized void add(Manifest manifest) {
    lastAdded = System.nanoTime();
    if (closed || waiting.size() == MAX_WAITING) {
      return;
    }
    waiting.put(manifest.id(), manifest);
    // The thread takes memory that scans may wait for, so it must not inherit a low priority.
    if (thread == null && !ManifestIndex.isBackgroundJob()) {
      thread = ManifestIndex.newThread(this::finishAll, "lakeplan-drafts");
      thread.start();
    }
  }

  private void finishAll() {
    for (Manifest manifest = next(); manifest != null; manifest = next()) {
      try {
        finisher.accept(manifest);
      } catch (RuntimeException | OutOfMemoryError e) {
        LOG.debug("Cannot finish the index of {}", manifest.path(), e);
      }
    }
  }

  /** Waits for a quiet moment. After null, the thread must end. */
  private synchronized @Nullable Manifest next() {
    try {
      while (!waiting.isEmpty()) {
        long left = lastAdded + QUIET_NANOS - System.nanoTime();
        if (left <= 0) {
          return waiting.remove(waiting.keySet().iterator().next());
        }
        TimeUnit.NANOSECONDS.timedWait(this, left);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    thread = null;
    return null;
  }

  /** Waits for the one draft that is being finished, and leaves the others. */
  @Override
  public void close() {
    Thread running;
    synchronized (this) {
      closed = true;
      waiting.clear();
      running = thread;
      notifyAll();
    }
    if (running != null) {
      try {
        running.join();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
