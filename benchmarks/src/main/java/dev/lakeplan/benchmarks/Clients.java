package dev.lakeplan.benchmarks;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Runs many clients at once, each on a thread of its own. */
final class Clients {
  private Clients() {}

  /** Gives each client its number, and returns their results. */
  static <T> List<T> together(int count, IntFunction<T> client) {
    ExecutorService threads = Executors.newFixedThreadPool(count);
    try {
      List<CompletableFuture<T>> clients =
          IntStream.range(0, count)
              .mapToObj(
                  number -> CompletableFuture.supplyAsync(() -> client.apply(number), threads))
              .toList();
      return clients.stream().map(CompletableFuture::join).toList();
    } finally {
      threads.shutdownNow();
    }
  }
}
