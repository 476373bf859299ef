package dev.lakeplan.planner.core.internal.index;

import dev.lakeplan.iceberg.internal.CorruptFileException;
import dev.lakeplan.iceberg.internal.ListedManifest;
import dev.lakeplan.iceberg.internal.ManifestColumns;
import dev.lakeplan.iceberg.internal.ManifestDecoder;
import dev.lakeplan.planner.core.internal.MemoryBudget;
import dev.lakeplan.planner.core.internal.column.ByteSink;
import java.util.Arrays;
import java.util.Deque;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;
import org.apache.iceberg.io.FileIO;

/**
 * Turns manifests into index images. Many may be fetched at once, since storage is slow to answer;
 * only one per core is decoded, and the memory of all together is bounded.
 */
final class IndexBuilder {
  /** The heap that a manifest needs as bytes, columns and image, per byte of its file. */
  private static final int EXPANSION = 8;

  /** A workspace that grew for a larger manifest than this is not kept. */
  private static final int MAX_KEPT_IMAGE_BYTES = 16 << 20;

  private record Workspace(ManifestDecoder decoder, ByteSink image) {}

  private final Optional<IndexFolder> folder;
  private final MemoryBudget memory = new MemoryBudget(5);
  private final Semaphore cores;
  private final Deque<Workspace> idle = new ConcurrentLinkedDeque<>();

  IndexBuilder(Optional<IndexFolder> folder) {
    Runtime runtime = Runtime.getRuntime();
    this.folder = folder;
    this.cores =
        new Semaphore(
            (int)
                Math.max(
                    1, Math.min(runtime.availableProcessors(), runtime.maxMemory() / (128 << 20))));
  }

  /**
   * Reads and indexes a manifest.
   *
   * @param inMemory whether to keep the image in memory even if the disk takes it
   */
  StoredIndex build(Manifest manifest, FileIO io, boolean inMemory) {
    ListedManifest listed = manifest.listed();
    try (MemoryBudget.Lease lease = memory.borrow(listed.length() * EXPANSION)) {
      return MetadataFiles.naming(
          listed.path(),
          () -> index(manifest, MetadataFiles.read(io, listed.path(), listed.length()), inMemory));
    }
  }

  private StoredIndex index(Manifest manifest, byte[] file, boolean inMemory) {
    cores.acquireUninterruptibly();
    try {
      Workspace workspace =
          Objects.requireNonNullElseGet(
              idle.poll(), () -> new Workspace(new ManifestDecoder(), new ByteSink()));
      ManifestColumns columns = workspace.decoder().decode(file);
      checkWhole(manifest.listed(), columns.size(), file.length);
      ByteSink image = workspace.image();
      IndexLayout.write(manifest, columns, image);
      StoredIndex stored =
          folder
              .flatMap(disk -> disk.save(manifest.id(), image))
              .filter(saved -> !inMemory)
              .orElseGet(
                  () ->
                      StoredIndex.inMemory(
                          Arrays.copyOf(image.bytes(), image.size()), image.size(), manifest.id()));
      if (image.size() <= MAX_KEPT_IMAGE_BYTES) {
        idle.push(workspace);
      }
      return stored;
    } finally {
      cores.release();
    }
  }

  /**
   * A manifest that was cut between two blocks is still good Avro. The list's length decides only
   * where it has no counts, because tools that move a table can leave it stale.
   */
  private static void checkWhole(ListedManifest listed, int entries, int length) {
    if (listed.entries() != ListedManifest.UNKNOWN && listed.entries() != entries) {
      throw new CorruptFileException(
          "it has %d entries and the manifest list says %d, so it is truncated or corrupt"
              .formatted(entries, listed.entries()));
    }
    if (listed.entries() == ListedManifest.UNKNOWN && length < listed.length()) {
      throw new CorruptFileException(
          "it has %d bytes and the manifest list says %d, so it is truncated"
              .formatted(length, listed.length()));
    }
  }
}
