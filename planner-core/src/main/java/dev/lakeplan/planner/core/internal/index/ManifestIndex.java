package dev.lakeplan.planner.core.internal.index;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.lakeplan.iceberg.internal.manifest.ListedManifest;
import dev.lakeplan.iceberg.internal.manifest.ManifestLists;
import dev.lakeplan.planner.PlannerStatistics;
import dev.lakeplan.planner.core.internal.MemoryBudget;
import dev.lakeplan.planner.core.internal.MetadataFiles;
import dev.lakeplan.planner.internal.StageResources;
import dev.lakeplan.planner.internal.Weighed;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.exceptions.ServiceUnavailableException;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/**
 * Manifests, each decoded once.
 *
 * <p>A manifest never changes, so what is derived from it never goes stale and serves every
 * snapshot that lists it. It passes through three forms:
 *
 * <ol>
 *   <li>The manifest in storage.
 *   <li>Its image ({@link IndexLayout}): checksummed chunks with the entries as written. It lies in
 *       the {@link IndexFolder}, or in the {@link HeapCache} where the disk will not have it.
 *   <li>Parts on the heap, each made from one chunk when a scan first wants it: the entries, a page
 *       of paths, one column's bounds as keys, or that column's summary.
 * </ol>
 *
 * <p>Most of a manifest is statistics, of which a scan wants those of a column or two. So the first
 * scan makes only a draft of the image with its own columns, and {@link Drafts} finishes it later.
 *
 * <p>Any of the last two forms may vanish at any time, and is then made again from the form before.
 * Chunks are copied to the heap and checked, not mapped: a file that is damaged later can then
 * neither change a plan nor fault the process, and memory has one limit that the JVM can see.
 */
public final class ManifestIndex implements StageResources, AutoCloseable {
  /** One table can take half. {@link IndexBuilder} bounds CPU and memory. */
  private static final int LOADING_THREADS = 2 * TableShare.THREADS;

  private static final int READ_AHEAD = 2 * TableShare.THREADS;

  /** Indexing ahead of scans leaves them at least half of the cores. */
  private static final int WARMED_AT_ONCE =
      Math.max(1, Math.min(8, Runtime.getRuntime().availableProcessors() / 2));

  /** Four counts, and two bounds of the default length. */
  private static final int STATS_BYTES_PER_ENTRY = 48;

  /** The heap that a manifest list needs, per byte of its file. */
  private static final int LIST_EXPANSION = 64;

  private static final Duration STATS_PATIENCE = Duration.ofSeconds(10);

  private record ImageKey(String manifestId) {}

  private final HeapCache heap;

  /** Each lives while a list names its manifest, or the cache holds one of its parts. */
  private final Cache<String, ResidentParts> residents =
      Caffeine.newBuilder().weakValues().executor(Runnable::run).build();

  /** Each lives while one of its table's manifests is loaded. */
  private final Cache<String, TableShare> shares =
      Caffeine.newBuilder().weakValues().executor(Runnable::run).build();

  private final Optional<IndexFolder> folder;
  private final IndexBuilder builder;
  private final Drafts drafts = new Drafts(this::finishOnDisk);
  private final ThreadPoolExecutor loaders;
  private final MemoryBudget statsMemory = new MemoryBudget(10);
  private final MemoryBudget listMemory = new MemoryBudget(16);
  private final LongAdder listsRead = new LongAdder();
  private final LongAdder hits = new LongAdder();
  private final LongAdder misses = new LongAdder();

  /** An index that keeps its images in the folder, if one is given. */
  public ManifestIndex(long heapBytes, Optional<Path> folder, long folderBytes) {
    this.heap = new HeapCache(heapBytes);
    this.folder = folder.map(path -> new IndexFolder(path, folderBytes));
    this.builder = new IndexBuilder(this.folder, heap);
    AtomicInteger threads = new AtomicInteger();
    this.loaders =
        new ThreadPoolExecutor(
            LOADING_THREADS,
            LOADING_THREADS,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(),
            task -> newThread(task, "lakeplan-index-" + threads.incrementAndGet()));
    loaders.allowCoreThreadTimeOut(true);
  }

  static Thread newThread(Runnable task, String name) {
    Thread thread = new Thread(task, name);
    thread.setDaemon(true);
    // In an engine, the loader that it would inherit may be that of a job which ends.
    thread.setContextClassLoader(ManifestIndex.class.getClassLoader());
    return thread;
  }

  public HeapCache heap() {
    return heap;
  }

  /** Reads a snapshot's manifest list from storage, and keeps the manifests that are wanted. */
  public ManifestList readList(
      TableMetadata table, Snapshot snapshot, FileIO io, Predicate<ListedManifest> wanted) {
    byte[] file = MetadataFiles.fetchList(snapshot, io);
    listsRead.increment();
    // A small list must not queue behind the manifests of another table's first plan.
    try (MemoryBudget.Lease lease = listMemory.borrow((long) file.length * LIST_EXPANSION)) {
      List<ListedManifest> all = MetadataFiles.decodeList(snapshot, io, file);
      all.forEach(listed -> MetadataFiles.checkPlannable(table, listed));
      boolean countsAddUp = ManifestLists.countsAddUp(all, snapshot);
      return ManifestList.of(
          all.stream()
              .filter(wanted)
              .map(listed -> Manifest.of(table, listed, countsAddUp, this::residentParts))
              .toList());
    }
  }

  private ResidentParts residentParts(String manifestId) {
    return residents.get(manifestId, id -> new ResidentParts(id, heap));
  }

  /**
   * Makes room for holding statistics while a page is written.
   *
   * @param cells the entries of a manifest, times the columns
   * @throws ServiceUnavailableException if clients that read slowly hold the room for too long
   */
  public MemoryBudget.Lease holdStats(long cells) {
    return statsMemory
        .borrow(cells * STATS_BYTES_PER_ENTRY, STATS_PATIENCE)
        .orElseThrow(
            () ->
                new ServiceUnavailableException(
                    "The planner has no memory free for statistics. Try again"));
  }

  /** A view of one manifest, for one thread. It loads what it is asked for. */
  public IndexedManifest open(Manifest manifest, ManifestAccess access) {
    return new IndexedManifest(this, manifest, access, true);
  }

  /**
   * Applies a function to each manifest, and yields the results in order. It runs on the calling
   * thread for manifests that are at hand, and on others, a little ahead, for those that are not.
   * It may be started twice for one manifest, so it must have no effects.
   */
  public <T> Iterator<T> map(
      List<Manifest> manifests, ManifestAccess access, Function<IndexedManifest, T> function) {
    return readAhead(
        manifests,
        manifest -> {
          try {
            return CompletableFuture.completedFuture(
                counted(function, new IndexedManifest(this, manifest, access, false)));
          } catch (IndexedManifest.NotAtHand e) {
            return CompletableFuture.supplyAsync(
                () -> counted(function, open(manifest, access)), orInline(shareOf(manifest)));
          }
        });
  }

  /**
   * A background job does its own loading. Its work must not compete with that of queries, and a
   * thread that it started would keep its low priority while serving them.
   */
  private static Executor orInline(Executor threads) {
    return isBackgroundJob() ? Runnable::run : threads;
  }

  static boolean isBackgroundJob() {
    return Thread.currentThread().getPriority() == Thread.MIN_PRIORITY;
  }

  private TableShare shareOf(Manifest manifest) {
    return shares.get(manifest.scope(), scope -> new TableShare(loaders));
  }

  private <T> T counted(Function<IndexedManifest, T> function, IndexedManifest manifest) {
    T result = function.apply(manifest);
    (manifest.missed() ? misses : hits).increment();
    return result;
  }

  /** Gives each manifest a whole image, a few at a time. An interrupt lets those few finish. */
  public void warm(List<Manifest> manifests, FileIO io) throws InterruptedException {
    Deque<CompletableFuture<StoredIndex>> started = new ArrayDeque<>();
    for (Manifest manifest : manifests) {
      if (started.size() == WARMED_AT_ONCE) {
        HeapCache.await(started.remove());
      }
      if (Thread.currentThread().isInterrupted()) {
        break;
      }
      StoredIndex known = imageAtHand(manifest);
      if (known == null || known.layout().isDraft()) {
        started.add(
            CompletableFuture.supplyAsync(() -> wholeImage(manifest, io), orInline(loaders)));
      }
    }
    started.forEach(HeapCache::await);
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
  }

  public PlannerStatistics.Index statistics() {
    return new PlannerStatistics.Index(
        hits.sum(),
        misses.sum(),
        builder.manifestsDecoded(),
        listsRead.sum(),
        heap.bytes(),
        folder.map(IndexFolder::bytes).orElse(0L));
  }

  @Override
  public <T extends Weighed> @Nullable T peek(Object key, Class<T> type) {
    return heap.peek(key, type);
  }

  @Override
  public <T extends Weighed> T get(Object key, Class<T> type, Supplier<T> loader) {
    return heap.get(key, type, loader);
  }

  @Override
  public <S, T> Iterator<T> mapInParallel(List<S> items, Function<S, T> function) {
    return readAhead(
        items,
        item -> CompletableFuture.supplyAsync(() -> function.apply(item), orInline(loaders)));
  }

  private static <S, T> Iterator<T> readAhead(
      List<S> items, Function<S, CompletableFuture<T>> start) {
    return new Iterator<>() {
      private final Iterator<S> rest = items.iterator();
      private final Deque<CompletableFuture<T>> started = new ArrayDeque<>();

      /** It grows as results are taken, so a caller that stops early has caused few reads. */
      private int window = 4;

      @Override
      public boolean hasNext() {
        return !started.isEmpty() || rest.hasNext();
      }

      @Override
      public T next() {
        while (rest.hasNext() && started.size() < window) {
          started.add(start.apply(rest.next()));
        }
        window = Math.min(READ_AHEAD, window * 2);
        return HeapCache.await(started.remove());
      }
    };
  }

  @Nullable StoredIndex imageAtHand(Manifest manifest) {
    return heap.peek(new ImageKey(manifest.id()), StoredIndex.class);
  }

  StoredIndex image(Manifest manifest, ManifestAccess access, Runnable onMiss) {
    return image(
        manifest,
        () -> {
          onMiss.run();
          return builder.draft(manifest, access, shareOf(manifest));
        });
  }

  private StoredIndex image(Manifest manifest, Supplier<StoredIndex> building) {
    return heap.get(
        new ImageKey(manifest.id()),
        StoredIndex.class,
        () -> {
          StoredIndex image = onDisk(manifest).orElseGet(building);
          if (image.layout().isDraft()) {
            drafts.add(manifest);
          }
          return image;
        });
  }

  private StoredIndex wholeImage(Manifest manifest, FileIO io) {
    StoredIndex image =
        image(manifest, () -> builder.build(manifest, io, shareOf(manifest), false));
    return image.layout().isDraft() ? finish(manifest, io, () -> {}) : image;
  }

  private Optional<StoredIndex> onDisk(Manifest manifest) {
    return folder.flatMap(disk -> disk.open(manifest.id()));
  }

  /** Replaces a draft by the whole image, which another thread or process may have made by now. */
  StoredIndex finish(Manifest manifest, FileIO io, Runnable onMiss) {
    record Finished(String manifestId) {}
    return heap.once(
        new Finished(manifest.id()),
        StoredIndex.class,
        () -> finishOnDisk(manifest).orElseGet(() -> rebuild(manifest, io, onMiss)));
  }

  private Optional<StoredIndex> finishOnDisk(Manifest manifest) {
    Optional<StoredIndex> whole =
        onDisk(manifest)
            .flatMap(
                image ->
                    image.layout().isDraft()
                        ? builder.finish(manifest, image, shareOf(manifest))
                        : Optional.of(image));
    whole.ifPresent(image -> heap.put(new ImageKey(manifest.id()), image));
    return whole;
  }

  /**
   * Makes anew an image that was evicted or damaged on disk. The result cannot fail again, unless
   * it is too large for the heap.
   */
  StoredIndex rebuild(Manifest manifest, FileIO io, Runnable onMiss) {
    record Rebuilt(String manifestId) {}
    onMiss.run();
    return heap.once(
        new Rebuilt(manifest.id()),
        StoredIndex.class,
        () -> {
          StoredIndex rebuilt = builder.build(manifest, io, shareOf(manifest), true);
          heap.put(new ImageKey(manifest.id()), onDisk(manifest).orElse(rebuilt));
          return rebuilt;
        });
  }

  @Override
  public void close() {
    loaders.shutdown();
    drafts.close();
  }
}
