package dev.lakeplan.manifestsort;

import static java.util.Objects.requireNonNull;

import dev.lakeplan.batch.Progress;
import dev.lakeplan.batch.Workers;
import dev.lakeplan.batch.Workspace;
import dev.lakeplan.batch.internal.Cores;
import dev.lakeplan.manifestsort.spi.Entries;
import dev.lakeplan.manifestsort.spi.Manifest;
import dev.lakeplan.manifestsort.spi.ManifestSnapshot;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Reads a snapshot's manifests, as many at once as the memory allows. */
record ManifestScan(ManifestSnapshot table, Workspace workspace, Progress progress) {
  /** More than most machines have cores, since small manifests mostly wait for storage. */
  private static final int MAX_THREADS = 16;

  private static final int LEAST_HEAP_PER_THREAD = 8 << 20;

  int threadsFor(List<Manifest> manifests) {
    long largest = manifests.stream().mapToLong(Manifest::heapBytes).max().orElse(0);
    long perThread = LEAST_HEAP_PER_THREAD + largest;
    return (int)
        Math.max(
            1,
            Math.min(
                Math.min(Cores.orAtMost(MAX_THREADS), manifests.size()),
                workspace.memoryBytes() / perThread));
  }

  /** Gives each manifest to one of several workers, of which each serves one thread. */
  void forEach(
      String stage, List<Manifest> manifests, Supplier<BiConsumer<Manifest, Entries>> newWorker) {
    long total = manifests.stream().mapToLong(Manifest::bytes).sum();
    AtomicLong done = new AtomicLong();
    Workers.forEach(
        manifests,
        threadsFor(manifests),
        () -> {
          Function<Manifest, Entries> reader = table.newReader();
          BiConsumer<Manifest, Entries> worker = newWorker.get();
          return manifest -> {
            worker.accept(manifest, reader.apply(manifest));
            progress.report(stage, done.addAndGet(manifest.bytes()), total);
          };
        });
  }

  /** Each group's spans, in list order. Only manifests whose span the list lacks are read. */
  Map<Manifest.Group, List<Span>> spans(SortKey key) {
    Map<String, Span> spans = new ConcurrentHashMap<>();
    List<Manifest> unknown = new ArrayList<>();
    for (Manifest manifest : table.manifests()) {
      SortKey applied = manifest.group().obstacle().isPresent() ? SortKey.NONE : key;
      applied
          .listedSpan(manifest)
          .ifPresentOrElse(span -> spans.put(manifest.path(), span), () -> unknown.add(manifest));
    }
    forEach(
        "Finding key ranges",
        unknown,
        () -> (manifest, entries) -> spans.put(manifest.path(), key.readSpan(manifest, entries)));
    Map<Manifest.Group, List<Span>> groups = new LinkedHashMap<>();
    for (Manifest manifest : table.manifests()) {
      groups
          .computeIfAbsent(manifest.group(), group -> new ArrayList<>())
          .add(requireNonNull(spans.get(manifest.path())));
    }
    return groups;
  }
}
