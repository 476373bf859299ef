package dev.lakeplan.iceberg.internal.column;

import dev.lakeplan.batch.internal.Cores;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Supplier;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.hadoop.ParquetFileWriter;

/**
 * Encodes one row group on all cores, in steps of a page's rows.
 *
 * <p>Each column takes its steps in order, because its dictionary grows with them. Different
 * columns work side by side, and so does the compression of pages, which takes the longest. Sizes
 * count only the steps that the caller has waited for, so the same rows always give the same file.
 */
final class RowGroupEncoder {
  /** Its threads end when they are idle. */
  private static final Executor CORES =
      new ForkJoinPool(
          Runtime.getRuntime().availableProcessors(),
          ForkJoinPool.defaultForkJoinWorkerThreadFactory,
          null,
          true);

  private final Executor executor = Cores.available() > 1 ? CORES : Runnable::run;

  /** Some rows of a batch. */
  record Slice(Batch batch, int from, int to) {}

  /** What one column's step has added in pages, and the size of its dictionary after that. */
  private record Growth(long pageBytes, long dictionaryBytes, long heapBytes) {}

  private record Step(long rawBytes, List<CompletableFuture<Growth>> columns) {}

  private final List<ColumnDescriptor> leaves;
  private final List<ChunkEncoder> chunks = new ArrayList<>();
  private final List<CompletableFuture<?>> turns = new ArrayList<>();
  private final Deque<Step> running = new ArrayDeque<>();
  private long rows;
  private long runningBytes;
  private long doneBytes;
  private long pageBytes;
  private long dictionaryBytes;
  private long dictionaryHeap;

  RowGroupEncoder(WriterSettings settings, List<ColumnRange> ranges, long heapPerDictionary) {
    leaves = settings.type.getColumns();
    for (int i = 0; i < leaves.size(); i++) {
      chunks.add(new ChunkEncoder(leaves.get(i), settings, ranges.get(i), heapPerDictionary));
      turns.add(CompletableFuture.completedFuture(null));
    }
  }

  /** Starts on more rows, which take so many bytes of heap. */
  void add(List<Slice> slices, long rawBytes) {
    List<CompletableFuture<Growth>> columns = new ArrayList<>();
    for (int i = 0; i < chunks.size(); i++) {
      int place = i;
      CompletableFuture<Supplier<Growth>> encoded =
          turns.get(i).thenApplyAsync(unused -> encode(place, slices), executor);
      turns.set(i, encoded);
      columns.add(encoded.thenApplyAsync(Supplier::get, executor));
    }
    running.add(new Step(rawBytes, columns));
    runningBytes += rawBytes;
    rows += slices.stream().mapToLong(slice -> slice.to - slice.from).sum();
  }

  /** Returns the compression that is left to do. */
  private Supplier<Growth> encode(int place, List<Slice> slices) {
    ChunkEncoder chunk = chunks.get(place);
    List<EncodedPage> pages = chunk.add(gather(place, slices));
    long dictionary = chunk.dictionaryBytes();
    long heap = chunk.heapBytes();
    return () ->
        new Growth(pages.stream().mapToLong(EncodedPage::compress).sum(), dictionary, heap);
  }

  private Column gather(int place, List<Slice> slices) {
    Slice first = slices.get(0);
    if (slices.size() == 1 && first.to - first.from == first.batch.rows()) {
      return first.batch.columns[place];
    }
    int levels = 0;
    int bytes = 0;
    for (Slice slice : slices) {
      Column source = slice.batch.columns[place];
      levels += source.firstLevel(slice.to) - source.firstLevel(slice.from);
      bytes += source.bytesOf(slice.from, slice.to);
    }
    Column all = new Column(leaves.get(place), levels, bytes);
    slices.forEach(slice -> all.addRows(slice.batch.columns[place], slice.from, slice.to));
    return all;
  }

  /** Waits until the steps that are still running have at most so many bytes. */
  void await(long mayRun) {
    while (!running.isEmpty() && (runningBytes > mayRun || mayRun == 0)) {
      Step step = running.remove();
      dictionaryBytes = 0;
      dictionaryHeap = 0;
      for (CompletableFuture<Growth> column : step.columns) {
        Growth growth = resultOf(column);
        pageBytes += growth.pageBytes;
        dictionaryBytes += growth.dictionaryBytes;
        dictionaryHeap += growth.heapBytes;
      }
      runningBytes -= step.rawBytes;
      doneBytes += step.rawBytes;
    }
  }

  private static <T> T resultOf(CompletableFuture<T> future) {
    try {
      return future.join();
    } catch (CompletionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException failure ? failure : e;
    }
  }

  /**
   * About how many more bytes of batches fit, which is none or fewer once the row group is full.
   *
   * @param maxStored the most that it may take in its file
   * @param maxHeap the most that it may take on the heap
   */
  long room(long maxStored, long maxHeap) {
    if (doneBytes == 0) {
      return Math.min(maxStored, maxHeap) - runningBytes;
    }
    double share =
        Math.min(
            (double) maxStored / (pageBytes + dictionaryBytes),
            (double) maxHeap / (pageBytes + dictionaryHeap));
    return share < 1.03 ? 0 : (long) (doneBytes * (share - 1)) - runningBytes;
  }

  void writeTo(ParquetFileWriter file) throws IOException {
    await(0);
    chunks.stream()
        .map(chunk -> CompletableFuture.runAsync(chunk::finish, executor))
        .toList()
        .forEach(RowGroupEncoder::resultOf);
    file.startBlock(rows);
    for (ChunkEncoder chunk : chunks) {
      chunk.writeTo(file);
    }
    file.endBlock();
  }
}
