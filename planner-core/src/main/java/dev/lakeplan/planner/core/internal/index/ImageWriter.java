package dev.lakeplan.planner.core.internal.index;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakeplan.iceberg.internal.avro.ByteSink;
import dev.lakeplan.iceberg.internal.manifest.EntryField;
import dev.lakeplan.iceberg.internal.manifest.LongVector;
import dev.lakeplan.iceberg.internal.manifest.ManifestColumns;
import dev.lakeplan.iceberg.internal.manifest.StatsTable;
import dev.lakeplan.planner.UnsupportedScanException;
import dev.lakeplan.planner.core.internal.column.ColumnStats;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Writes the image of a manifest, as {@link IndexLayout} has it, from columns that may come in
 * passes.
 */
final class ImageWriter {

  private final ByteSink out;
  private final Consumer<ByteSink> afterChunk;
  private final ByteSink contents = new ByteSink();
  private final String path;
  private long bytes;

  /**
   * Replaces the sink's content with the chunks that are not statistics.
   *
   * @param columnIds those of all the statistics that will follow, in rising order
   * @param undecodedIds those of the manifest's other statistics, in rising order
   * @param afterChunk may move the sink's bytes elsewhere, and clear it
   */
  ImageWriter(
      Manifest manifest,
      ManifestColumns columns,
      List<Integer> columnIds,
      List<Integer> undecodedIds,
      ByteSink out,
      Consumer<ByteSink> afterChunk) {
    this.path = manifest.path();
    this.out = out;
    this.afterChunk = afterChunk;
    int size = columns.size();
    contents.writeCounted(manifest.id().getBytes(UTF_8));
    contents.writeLong(size);
    LongVector counts = columns.numbers(EntryField.RECORD_COUNT);
    contents.writeLong(IntStream.range(0, size).anyMatch(entry -> counts.get(entry) < 0) ? 1 : 0);
    for (List<Integer> ids : List.of(columnIds, undecodedIds)) {
      contents.writeLong(ids.size());
      ids.forEach(contents::writeLong);
    }

    out.clear();
    writeChunk(() -> Entries.write(columns, out));
    writeChunk(() -> Partitions.write(columns.partitions(), out));
    FilePageWriter pages = new FilePageWriter(columns, manifest.listed().holdsDeletes());
    for (int page = 0; page < IndexLayout.pageCount(size); page++) {
      int from = page * FilePage.ENTRIES;
      writeChunk(() -> pages.write(from, Math.min(size, from + FilePage.ENTRIES), out));
    }
  }

  /** Writes the statistics of the next columns. */
  void writeStats(ManifestColumns columns) {
    for (StatsTable.Column column : columns.stats().columns()) {
      writeChunk(() -> ColumnStats.write(column, columns.size(), out));
    }
  }

  /** Writes the last chunk of a draft. */
  void writeManifest(byte[] file) {
    writeChunk(() -> out.write(file, 0, file.length));
  }

  void finish() {
    out.write(contents.bytes(), 0, contents.size());
    out.writeFixedInt(contents.size());
    out.writeFixedInt(IndexLayout.checksum(contents.bytes(), 0, contents.size()));
    out.writeFixedInt(IndexLayout.FORMAT_VERSION);
    out.writeFixedInt(IndexLayout.MAGIC);
    afterChunk.accept(out);
  }

  private void writeChunk(Runnable writer) {
    int start = out.size();
    writer.run();
    bytes += out.size() - start;
    if (bytes > Integer.MAX_VALUE) {
      throw new UnsupportedScanException(
          "The index of the manifest " + path + " would be over 2 GiB");
    }
    contents.writeLong(out.size() - start);
    contents.writeLong(IndexLayout.checksum(out.bytes(), start, out.size() - start));
    afterChunk.accept(out);
  }
}
