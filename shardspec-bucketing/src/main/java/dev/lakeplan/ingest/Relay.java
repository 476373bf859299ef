package dev.lakeplan.ingest;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Passes items from a producer to a consumer on another thread, so that one input keeps two cores
 * busy.
 */
final class Relay<T> {
  private static final int BATCH = 512;

  /** An empty batch is the last. */
  private final BlockingQueue<List<T>> batches = new ArrayBlockingQueue<>(4);

  private List<T> filling = new ArrayList<>(BATCH);
  private volatile @Nullable RuntimeException consumerFailure;

  private Relay() {}

  /** Runs both to the end, or until one fails. The items must not be reused. */
  static <T> void run(Consumer<Consumer<T>> producer, Consumer<T> consumer) {
    Relay<T> relay = new Relay<>();
    CompletableFuture<Void> consuming =
        CompletableFuture.runAsync(
            () -> relay.consume(consumer), task -> new Thread(task, "lakeplan-relay").start());
    try {
      producer.accept(relay::add);
      relay.pass(relay.filling);
    } finally {
      relay.finish(consuming);
    }
  }

  private void add(T item) {
    if (filling.size() == BATCH) {
      pass(filling);
      filling = new ArrayList<>(BATCH);
    }
    filling.add(item);
  }

  private void pass(List<T> batch) {
    try {
      boolean taken = false;
      while (!taken && consumerFailure == null) {
        taken = batches.offer(batch, 50, TimeUnit.MILLISECONDS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("Interrupted");
    }
    if (consumerFailure != null) {
      throw consumerFailure;
    }
  }

  private void finish(CompletableFuture<Void> consuming) {
    while (!consuming.isDone() && !batches.offer(List.of())) {
      LockSupport.parkNanos(100_000);
    }
    consuming.join();
    if (consumerFailure != null) {
      throw consumerFailure;
    }
  }

  private void consume(Consumer<T> consumer) {
    try {
      for (List<T> batch = batches.take(); !batch.isEmpty(); batch = batches.take()) {
        batch.forEach(consumer);
      }
    } catch (RuntimeException e) {
      consumerFailure = e;
    } catch (InterruptedException | Error e) {
      consumerFailure = new IllegalStateException(e.toString(), e);
    }
  }
}
