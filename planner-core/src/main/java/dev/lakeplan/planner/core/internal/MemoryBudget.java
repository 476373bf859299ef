package dev.lakeplan.planner.core.internal;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * A share of the heap that concurrent work borrows from, in turn. Work that needs more than all of
 * it runs alone.
 */
public final class MemoryBudget {
  /** Borrowed bytes. */
  public interface Lease extends AutoCloseable {
    /** A lease of nothing. */
    Lease NONE = () -> {};

    @Override
    void close();
  }

  private final int totalKib;
  private final Semaphore freeKib;

  /** A budget of one in so many bytes of the heap. */
  public MemoryBudget(int heapDivisor) {
    this.totalKib =
        (int) Math.min(Integer.MAX_VALUE, Runtime.getRuntime().maxMemory() / heapDivisor / 1024);
    this.freeKib = new Semaphore(totalKib, true);
  }

  /** Borrows bytes, waiting for as long as it takes. */
  public Lease borrow(long bytes) {
    int kib = kib(bytes);
    if (kib == 0) {
      return Lease.NONE;
    }
    freeKib.acquireUninterruptibly(kib);
    return () -> freeKib.release(kib);
  }

  /** Borrows bytes; empty if they did not come free in time. */
  public Optional<Lease> borrow(long bytes, Duration patience) {
    int kib = kib(bytes);
    if (kib == 0) {
      return Optional.of(Lease.NONE);
    }
    try {
      return freeKib.tryAcquire(kib, patience.toMillis(), TimeUnit.MILLISECONDS)
          ? Optional.of(() -> freeKib.release(kib))
          : Optional.empty();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Optional.empty();
    }
  }

  private int kib(long bytes) {
    return (int) Math.max(0, Math.min(totalKib, bytes / 1024));
  }
}
