package dev.lakeplan.planner.core.internal.index;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Policy;
import dev.lakeplan.planner.core.internal.MemoryBudget;
import dev.lakeplan.planner.internal.Weighed;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Everything that the planner keeps on the heap between requests, under one limit in bytes. */
public final class HeapCache {
  /** Caffeine's node, and a key with the id of a manifest whose list may be gone. */
  private static final int ENTRY_BYTES = 256;

  private final long limit;
  private final Cache<Object, Weighed> values;
  private final ConcurrentMap<Object, CompletableFuture<Weighed>> loading =
      new ConcurrentHashMap<>();

  HeapCache(long limit) {
    this.limit = limit;
    this.values =
        Caffeine.newBuilder()
            .maximumWeight(limit)
            .<Object, Weighed>weigher(
                (key, value) -> (int) Math.min(Integer.MAX_VALUE, ENTRY_BYTES + value.heapBytes()))
            .evictionListener(
                (key, value, cause) -> {
                  if (key instanceof ResidentParts.Slot slot) {
                    slot.evicted();
                  }
                })
            .executor(Runnable::run)
            .build();
  }

  /** The cached value of a key, if any. */
  public <T extends Weighed> @Nullable T peek(Object key, Class<T> type) {
    return type.cast(values.getIfPresent(key));
  }

  /** Shrinks by up to half until the lease ends. It takes one borrower at a time. */
  MemoryBudget.Lease lend(long bytes) {
    eviction().setMaximum(limit - Math.min(bytes, limit / 2));
    return () -> eviction().setMaximum(limit);
  }

  private Policy.Eviction<Object, Weighed> eviction() {
    return values.policy().eviction().orElseThrow();
  }

  /** Whether a small value can be added without pushing another out soon. */
  boolean hasRoom() {
    Policy.Eviction<Object, Weighed> size = eviction();
    return size.weightedSize().orElseThrow() < size.getMaximum() / 10 * 9;
  }

  long bytes() {
    return eviction().weightedSize().orElseThrow();
  }

  void put(Object key, Weighed value) {
    values.put(key, value);
  }

  /** The value of a key. While one caller loads it, others wait for that. */
  public <T extends Weighed> T get(Object key, Class<T> type, Supplier<T> loader) {
    T cached = peek(key, type);
    if (cached != null) {
      return cached;
    }
    return once(
        key,
        type,
        () -> {
          T value = Objects.requireNonNullElseGet(peek(key, type), loader);
          values.put(key, value);
          return value;
        });
  }

  /**
   * Runs a loader, or waits for the one that runs under the same key. If that one fails, this one
   * runs after all, since its caller may have other credentials. Nothing is cached.
   */
  <T extends Weighed> T once(Object key, Class<T> type, Supplier<T> loader) {
    // Not Caffeine's own loading: that holds a lock which unrelated keys share, here for seconds.
    CompletableFuture<Weighed> mine = new CompletableFuture<>();
    CompletableFuture<Weighed> theirs = loading.putIfAbsent(key, mine);
    if (theirs != null) {
      try {
        return type.cast(await(theirs));
      } catch (RuntimeException e) {
        return loader.get();
      }
    }
    try {
      T value = loader.get();
      mine.complete(value);
      return value;
    } catch (RuntimeException | Error e) {
      mine.completeExceptionally(e);
      throw e;
    } finally {
      loading.remove(key, mine);
    }
  }

  /** Waits for a result, and throws its failure unwrapped. */
  static <T> T await(CompletableFuture<T> result) {
    try {
      return result.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof RuntimeException failure) {
        throw failure;
      }
      if (e.getCause() instanceof Error failure) {
        throw failure;
      }
      throw e;
    }
  }
}
