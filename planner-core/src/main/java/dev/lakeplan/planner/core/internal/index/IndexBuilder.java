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
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.LongAdder;
import org.apache.iceberg.io.FileIO;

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

  IndexBuilder(Optional<IndexFolder> folder) {
    this.folder = folder;
    this.large = new LargeManifests(folder);
  }

  /**
   * Reads and indexes a manifest.
   *
   * @param inMemory whether to keep the image in memory even if the disk takes it, unless it is
   *     large
   */
  StoredIndex build(Manifest manifest, FileIO io, TableShare share, boolean inMemory) {
    ListedManifest listed = manifest.listed();
    StoredIndex built =
        MetadataFiles.naming(
            listed.path(),
            () ->
                isLarge(manifest)
                    ? large.build(manifest, io)
                    : buildWhole(manifest, io, share, inMemory));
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

  private StoredIndex buildWhole(Manifest manifest, FileIO io, TableShare share, boolean inMemory) {
    ListedManifest listed = manifest.listed();
    try (MemoryBudget.Lease ofTable = share.fetching.borrow(listed.length());
        MemoryBudget.Lease ofAll = fetching.borrow(listed.length())) {
      byte[] file = MetadataFiles.read(io, listed.path(), listed.length());
      share.cores.acquireUninterruptibly();
      try {
        return index(manifest, file, inMemory);
      } finally {
        share.cores.release();
      }
    }
  }

  long manifestsDecoded() {
    return manifestsDecoded.sum();
  }

  static long workingBytes(long fileBytes, long entries, int columns) {
    return Math.max(fileBytes * EXPANSION, entries * columns * BYTES_PER_CELL);
  }

  private StoredIndex index(Manifest manifest, byte[] file, boolean inMemory) {
    cores.acquireUninterruptibly();
    try (MemoryBudget.Lease lease =
        decoding.borrow(
            workingBytes(file.length, manifest.listed().entries(), manifest.tableColumns()))) {
      Workspace workspace =
          Objects.requireNonNullElseGet(
              idle.poll(), () -> new Workspace(new ManifestDecoder(), new ByteSink()));
      ManifestColumns columns = workspace.decoder().decode(file, manifest.spec());
      manifest.listed().checkWhole(columns, file.length);
      ByteSink image = workspace.image();
      List<Integer> ids =
          columns.stats().columns().stream().map(StatsTable.Column::fieldId).toList();
      ImageWriter writer = new ImageWriter(manifest, columns, ids, image, chunk -> {});
      writer.writeStats(columns);
      writer.finish();
      StoredIndex stored =
          folder
              .flatMap(disk -> disk.save(manifest.id(), image))
              .filter(saved -> !inMemory)
              .orElseGet(() -> StoredIndex.inMemory(image.toArray(), image.size(), manifest.id()));
      if (workingBytes(file.length, columns.size(), columns.stats().columns().size())
          <= MAX_KEPT_BYTES) {
        idle.push(workspace);
      }
      return stored;
    } finally {
      cores.release();
    }
  }
}
