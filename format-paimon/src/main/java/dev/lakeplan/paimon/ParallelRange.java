package dev.lakeplan.paimon;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Reads something for each number of a range, a window at a time, and gives the results in order.
 */
final class ParallelRange {
  private static final int WINDOW = 256;
  private static final int WORKERS = 32;

  private ParallelRange() {}

  /** A window is read when the stream gets to it. No thread outlives that. */
  static <T> Stream<T> map(long from, long end, LongFunction<T> read) {
    return LongStream.iterate(from, start -> start < end, start -> start + WINDOW)
        .boxed()
        .flatMap(start -> window(start, Math.min(end, start + WINDOW), read).stream());
  }

  private static <T> List<T> window(long from, long end, LongFunction<T> read) {
    ExecutorService workers = Executors.newFixedThreadPool(WORKERS);
    try {
      List<CompletableFuture<T>> reads =
          LongStream.range(from, end)
              .mapToObj(number -> CompletableFuture.supplyAsync(() -> read.apply(number), workers))
              .toList();
      return reads.stream().map(CompletableFuture::join).toList();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    } finally {
      workers.shutdownNow();
    }
  }
}
