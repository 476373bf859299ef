package dev.lakeplan.planner.core.internal.index;

import dev.lakeplan.iceberg.internal.avro.ByteSink;
import dev.lakeplan.iceberg.internal.manifest.ListedManifest;
import dev.lakeplan.iceberg.internal.manifest.ManifestColumns;
import dev.lakeplan.iceberg.internal.manifest.ManifestDecoder;
import dev.lakeplan.iceberg.internal.manifest.StatsTable;
import dev.lakeplan.planner.core.internal.MemoryBudget;
import dev.lakeplan.planner.core.internal.MetadataFiles;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/**
 * Turns manifests into index images. Many may be fetched at once, since storage is slow to answer;
 * only one per core is decoded, and the memory of all together is bounded.
 */
final class IndexBuilder {
  /** The heap that a manifest needs as columns and image, per byte of its file, at the least. */
  private static final int EXPANSION = 8;

  /** The same per entry and column, for a manifest whose statistics compress to nearly nothing. */
  private static final int BYTES_PER_CELL = 96;

  /** A workspace that has grown beyond this is not kept. */
  private static final long MAX_KEPT_BYTES = 32 << 20;

  /** A smaller manifest takes less time to decode whole than its image takes to write twice. */
  private static final int LEAST_DRAFTED_BYTES = 32 << 10;

  static final int CORES =
      (int)
          Math.max(
              1,
              Math.min(
                  Runtime.getRuntime().availableProcessors(),
                  Runtime.getRuntime().maxMemory() / (128 << 20)));

  private record Workspace(ManifestDecoder decoder, ByteSink image) {}

  private final Optional<IndexFolder> folder;
  private final MemoryBudget fetching = new MemoryBudget(10);
  private final MemoryBudget decoding = new MemoryBudget(6);
  private final LongAdder manifestsDecoded = new LongAdder();
  private final Semaphore cores = new Semaphore(CORES, true);
  private final LargeManifests large;
  private final Deque<Workspace> idle = new ConcurrentLinkedDeque<>();

  IndexBuilder(Optional<IndexFolder> folder, HeapCache heap) {
    this.folder = folder;
    this.large = new LargeManifests(folder, heap);
  }

  /**
   * Reads and indexes a manifest.
   *
   * @param inMemory whether to keep the image in memory even if the disk takes it, unless it is
   *     large
   */
  StoredIndex build(Manifest manifest, FileIO io, TableShare share, boolean inMemory) {
    return read(manifest, io, share, null, inMemory);
  }

  /** Reads a manifest, and decodes only some columns' statistics if that saves much time. */
  StoredIndex draft(Manifest manifest, ManifestAccess access, TableShare share) {
    boolean saves =
        manifest.listed().length() >= LEAST_DRAFTED_BYTES
            && !manifest.listed().holdsDeletes()
            && access.columnIds().size() * 2 <= manifest.tableColumns()
            && folder.map(IndexFolder::isWorking).orElse(false);
    return read(manifest, access.io(), share, saves ? access.columnIds() : null, false);
  }

  /** Makes the whole image of a draft; empty if the draft is damaged. */
  Optional<StoredIndex> finish(Manifest manifest, StoredIndex draft, TableShare share) {
    return withMemory(
        manifest,
        share,
        () ->
            draft.manifest().map(file -> onCore(share, () -> index(manifest, file, null, false))));
  }

  private StoredIndex read(
      Manifest manifest,
      FileIO io,
      TableShare share,
      @Nullable Set<Integer> columnIds,
      boolean inMemory) {
    StoredIndex built =
        isLarge(manifest)
            ? MetadataFiles.naming(manifest.path(), () -> large.build(manifest, io))
            : withMemory(
                manifest,
                share,
                () -> {
                  byte[] file = MetadataFiles.read(io, manifest.path(), manifest.listed().length());
                  return onCore(share, () -> index(manifest, file, columnIds, inMemory));
                });
    manifestsDecoded.increment();
    return built;
  }

  /** A wide table may have statistics of few columns, so a small file never counts as large. */
  private static boolean isLarge(Manifest manifest) {
    ListedManifest listed = manifest.listed();
    return listed.length() > LargeManifests.PASS_BYTES / 16
        && workingBytes(listed.length(), listed.entries(), manifest.tableColumns())
            > 2 * LargeManifests.PASS_BYTES;
  }

  /** Runs a step that holds a manifest's bytes, and names the file in its failure. */
  private <T> T withMemory(Manifest manifest, TableShare share, Supplier<T> step) {
    long length = manifest.listed().length();
    try (MemoryBudget.Lease ofTable = share.fetching.borrow(length);
        MemoryBudget.Lease ofAll = fetching.borrow(length)) {
      return MetadataFiles.naming(manifest.path(), step);
    }
  }

  private StoredIndex onCore(TableShare share, Supplier<StoredIndex> step) {
    share.cores.acquireUninterruptibly();
    cores.acquireUninterruptibly();
    try {
      return step.get();
    } finally {
      cores.release();
      share.cores.release();
    }
  }

  long manifestsDecoded() {
    return manifestsDecoded.sum();
  }

  static long workingBytes(long fileBytes, long entries, int columns) {
    return Math.max(fileBytes * EXPANSION, entries * columns * BYTES_PER_CELL);
  }

  /** Takes the columns to decode, or null for all. */
  private StoredIndex index(
      Manifest manifest, byte[] file, @Nullable Set<Integer> columnIds, boolean inMemory) {
    try (MemoryBudget.Lease lease =
        decoding.borrow(
            workingBytes(
                file.length,
                manifest.listed().entries(),
                columnIds == null ? manifest.tableColumns() : columnIds.size()))) {
      Workspace workspace =
          Objects.requireNonNullElseGet(
              idle.poll(), () -> new Workspace(new ManifestDecoder(), new ByteSink()));
      ManifestDecoder decoder = workspace.decoder();
      ManifestColumns columns =
          columnIds == null
              ? decoder.decode(file, manifest.spec())
              : decoder.decode(file, manifest.spec(), columnIds::contains);
      manifest.listed().checkWhole(columns, file.length);
      ByteSink image = workspace.image();
      List<Integer> ids =
          columns.stats().columns().stream().map(StatsTable.Column::fieldId).toList();
      List<Integer> undecoded =
          columnIds == null
              ? List.of()
              : decoder.columnIds().stream().filter(id -> !columnIds.contains(id)).toList();
      ImageWriter writer = new ImageWriter(manifest, columns, ids, undecoded, image, chunk -> {});
      writer.writeStats(columns);
      if (!undecoded.isEmpty()) {
        writer.writeManifest(file);
      }
      writer.finish();
      StoredIndex stored =
          folder
              .flatMap(disk -> disk.save(manifest.id(), image))
              .filter(saved -> !inMemory)
              .orElseGet(() -> StoredIndex.inMemory(image.toArray(), image.size(), manifest.id()));
      if (workingBytes(file.length, columns.size(), ids.size()) <= MAX_KEPT_BYTES) {
        idle.push(workspace);
      }
      return stored;
    }
  }
}
