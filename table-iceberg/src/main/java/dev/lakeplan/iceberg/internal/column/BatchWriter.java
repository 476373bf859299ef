package dev.lakeplan.iceberg.internal.column;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.io.OutputFile;
import org.jspecify.annotations.Nullable;

/**
 * Writes batches to Parquet files of a target size, with the metrics and Bloom filters that
 * Iceberg's own writer would give them. One thread uses it, and it encodes on all cores.
 */
public final class BatchWriter implements AutoCloseable {
  /** A finished file. */
  public record Written(String location, long bytes, Metrics metrics, List<Long> splitOffsets) {
    /** Starts its manifest entry. */
    public DataFiles.Builder toEntry(PartitionSpec spec, StructLike partition) {
      DataFiles.Builder entry =
          DataFiles.builder(spec)
              .withPath(location)
              .withFormat(FileFormat.PARQUET)
              .withFileSizeInBytes(bytes)
              .withMetrics(metrics)
              .withSplitOffsets(splitOffsets);
      return spec.isPartitioned() ? entry.withPartition(partition) : entry;
    }
  }

  /** The pages of a smaller step would mostly be headers. */
  private static final long LEAST_BYTES = 16 << 10;

  /** Smaller batches are joined at once, since their own objects would outweigh their rows. */
  private static final int SMALL_BATCH_ROWS = 256;

  private final WriterSettings settings;
  private final Supplier<OutputFile> files;
  private final Map<String, String> metadata;
  private final long targetBytes;
  private final long memoryBytes;
  private final List<Written> written = new ArrayList<>();
  private List<RowGroupEncoder.Slice> step = new ArrayList<>();
  private int stepRows;
  private long stepBytes;
  private long stepLimit;
  private long rowGroupLimit;
  private @Nullable BatchBuilder small;
  private @Nullable ParquetOutput file;
  private @Nullable RowGroupEncoder rowGroup;

  /**
   * Makes a writer that opens no file until it has a row.
   *
   * @param files gives each new file. The caller deletes them all after a failure.
   * @param metadata goes into each file's footer
   * @param memoryBytes the heap that it may take. A row group takes up to two thirds.
   */
  public BatchWriter(
      WriterSettings settings,
      Supplier<OutputFile> files,
      Map<String, String> metadata,
      long targetBytes,
      long memoryBytes) {
    this.settings = settings;
    this.files = files;
    this.metadata = metadata;
    this.targetBytes = targetBytes;
    this.memoryBytes = Math.max(1 << 20, memoryBytes);
  }

  /** Takes a batch over. */
  public void write(Batch batch) {
    if (batch.rows() >= SMALL_BATCH_ROWS) {
      addSmallBatches();
      add(batch);
    } else if (batch.rows() > 0) {
      small = small != null ? small : new BatchBuilder(settings.schema);
      small.addAll(batch);
      if (small.rows() >= 8 * SMALL_BATCH_ROWS || small.bytes() >= memoryBytes / 32) {
        addSmallBatches();
      }
    }
  }

  private void addSmallBatches() {
    if (small != null && small.rows() > 0) {
      add(small.take());
    }
  }

  private void add(Batch batch) {
    long rowBytes = 1 + batch.heapBytes() / Math.max(1, batch.rows());
    try {
      for (int from = 0; from < batch.rows(); ) {
        if (rowGroup == null) {
          startRowGroup();
        }
        long fitting =
            Math.min(settings.pageRows - stepRows, 1 + (stepLimit - stepBytes) / rowBytes);
        int count = (int) Math.min(batch.rows() - from, fitting);
        step.add(new RowGroupEncoder.Slice(batch, from, from + count));
        stepRows += count;
        stepBytes += count * rowBytes;
        from += count;
        if (count == fitting && !takeStep()) {
          endRowGroup();
        }
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private void startRowGroup() throws IOException {
    if (file == null) {
      file = new ParquetOutput(files.get(), settings);
    }
    rowGroup = file.newRowGroup(memoryBytes / 4);
    rowGroupLimit = Math.min(settings.rowGroupBytes, targetBytes - file.length());
    stepLimit = Math.min(Math.max(LEAST_BYTES, rowGroupLimit), memoryBytes / 8);
  }

  /** Hands the gathered rows to the row group, and returns whether that has room for more. */
  private boolean takeStep() {
    RowGroupEncoder group = requireNonNull(rowGroup);
    long last = stepBytes;
    if (stepRows > 0) {
      group.add(step, stepBytes);
      step = new ArrayList<>();
      stepRows = 0;
      stepBytes = 0;
    }
    group.await(memoryBytes / 6);
    long heapLimit = memoryBytes / 3 * 2;
    if (group.room(rowGroupLimit, heapLimit) < last) {
      group.await(0);
    }
    long room = group.room(rowGroupLimit, heapLimit);
    stepLimit = Math.min(Math.max(LEAST_BYTES, room), memoryBytes / 8);
    return room > 0;
  }

  private void endRowGroup() throws IOException {
    requireNonNull(file).write(requireNonNull(rowGroup));
    rowGroup = null;
    if (file.length() >= targetBytes - targetBytes / 16) {
      endFile();
    }
  }

  private void endFile() throws IOException {
    if (file != null) {
      written.add(file.finish(metadata));
      file = null;
    }
  }

  /** Ends the open file, and returns the files since the last call. More rows may follow. */
  public List<Written> finish() {
    addSmallBatches();
    try {
      if (rowGroup != null) {
        takeStep();
        endRowGroup();
      }
      endFile();
    } catch (IOException e) {
      throw failure(e);
    }
    List<Written> all = List.copyOf(written);
    written.clear();
    return all;
  }

  private static UncheckedIOException failure(IOException cause) {
    return new UncheckedIOException("Cannot write a data file: " + cause.getMessage(), cause);
  }

  /** Abandons a file that is not finished. */
  @Override
  public void close() {
    if (file != null) {
      file.abandon();
    }
  }
}
