package dev.lakeplan.planner.core.internal.index;

import dev.lakeplan.iceberg.internal.avro.ByteSink;
import dev.lakeplan.iceberg.internal.manifest.ManifestColumns;
import dev.lakeplan.iceberg.internal.manifest.ManifestDecoder;
import dev.lakeplan.planner.UnsupportedScanException;
import dev.lakeplan.planner.core.internal.MemoryBudget;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;

/**
 * Indexes the manifests whose columns would fill too much of the heap. It takes one at a time,
 * apart from all others, so that no plan of a usual table waits for one. It streams the file
 * several times, each for the statistics of a few columns, and writes the image to disk chunk by
 * chunk.
 */
final class LargeManifests {

  private static final long HEAP = Runtime.getRuntime().maxMemory();

  /** The most that the columns of one pass should take. */
  static final long PASS_BYTES = HEAP / 6;

  /** What every pass holds of an entry beside its statistics, which is mostly its path. */
  private static final int BYTES_PER_ENTRY = 300;

  private static final int PATH_COLUMN = MetadataColumns.DELETE_FILE_PATH.fieldId();

  private final Optional<IndexFolder> folder;
  private final HeapCache heap;
  private final Semaphore turn = new Semaphore(1, true);

  LargeManifests(Optional<IndexFolder> folder, HeapCache heap) {
    this.folder = folder;
    this.heap = heap;
  }

  StoredIndex build(Manifest manifest, FileIO io) {
    InputFile file = io.newInputFile(manifest.path());
    long entryBytes = (long) BYTES_PER_ENTRY * Math.max(0, manifest.listed().entries());
    int length = checkedLength(file, entryBytes);
    turn.acquireUninterruptibly();
    try (MemoryBudget.Lease lease = heap.lend(entryBytes + PASS_BYTES)) {
      return folder
          .flatMap(
              disk ->
                  disk.save(
                      manifest.id(),
                      2L * length,
                      out -> write(manifest, file, length, new ByteSink(), out)))
          .orElseGet(
              () -> {
                ByteSink image = new ByteSink();
                write(manifest, file, length, image, chunk -> {});
                return StoredIndex.inMemory(image.bytes(), image.size(), manifest.id());
              });
    } finally {
      turn.release();
    }
  }

  /** A list's counts may be wrong, so the file's own length sets a limit too. */
  private static int checkedLength(InputFile file, long entryBytes) {
    long length = file.getLength();
    long needed = length + entryBytes;
    if (needed > Math.min(HEAP / 3, Integer.MAX_VALUE / 2)) {
      throw new UnsupportedScanException(
          "The manifest %s needs %d MiB, and one may take at most a third of the heap, and 1 GiB. Give the planner more memory"
              .formatted(file.location(), needed >> 20));
    }
    return (int) length;
  }

  private static void write(
      Manifest manifest, InputFile file, int length, ByteSink out, Consumer<ByteSink> afterChunk) {
    ManifestDecoder decoder = new ManifestDecoder();
    ManifestColumns columns = decoder.decode(file, manifest.spec(), id -> id == PATH_COLUMN);
    manifest.listed().checkWhole(columns, length);
    List<Integer> ids = decoder.columnIds();
    ImageWriter image = new ImageWriter(manifest, columns, ids, List.of(), out, afterChunk);
    int perPass =
        (int)
            Math.max(
                1,
                ids.size()
                    * PASS_BYTES
                    / IndexBuilder.workingBytes(length, columns.size(), ids.size()));
    for (int from = 0; from < ids.size(); from += perPass) {
      int least = ids.get(from);
      int most = ids.get(Math.min(ids.size(), from + perPass) - 1);
      image.writeStats(decoder.decode(file, manifest.spec(), id -> id >= least && id <= most));
    }
    image.finish();
  }
}
