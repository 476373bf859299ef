package dev.lakeplan.iceberg.internal.column;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.output.CountingOutputStream;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.io.DelegatingPositionOutputStream;
import org.apache.parquet.io.PositionOutputStream;

/** A Parquet file that is being written, one row group after another. */
final class ParquetOutput {
  private final String location;
  private final WriterSettings settings;
  private final OutputStream stream;
  private final ParquetFileWriter writer;
  private final List<ColumnRange> ranges;

  ParquetOutput(OutputFile file, WriterSettings settings) throws IOException {
    this.location = file.location();
    this.settings = settings;
    this.stream = file.createOrOverwrite();
    this.ranges =
        settings.type.getColumns().stream()
            .map(leaf -> new ColumnRange(leaf.getPrimitiveType()))
            .toList();
    this.writer =
        new ParquetFileWriter(
            new Target(new CountingOutputStream(new BufferedOutputStream(stream, 64 << 10))),
            settings.type,
            ParquetFileWriter.Mode.OVERWRITE,
            settings.rowGroupBytes,
            /* maxPaddingSize= */ 0,
            ParquetProperties.DEFAULT_COLUMN_INDEX_TRUNCATE_LENGTH,
            ParquetProperties.DEFAULT_STATISTICS_TRUNCATE_LENGTH,
            ParquetProperties.DEFAULT_PAGE_WRITE_CHECKSUM_ENABLED);
    writer.start();
  }

  RowGroupEncoder newRowGroup(long heapPerDictionary) {
    return new RowGroupEncoder(settings, ranges, heapPerDictionary);
  }

  void write(RowGroupEncoder rowGroup) throws IOException {
    rowGroup.writeTo(writer);
  }

  long length() throws IOException {
    return writer.getPos();
  }

  /** Writes the footer, with more entries for its metadata, and closes the file. */
  BatchWriter.Written finish(Map<String, String> metadata) throws IOException {
    Map<String, String> all = new TreeMap<>(metadata);
    all.put("iceberg.schema", SchemaParser.toJson(settings.schema));
    writer.end(all);
    return new BatchWriter.Written(
        location, length(), metrics(), ParquetUtil.getSplitOffsets(writer.getFooter()));
  }

  private Metrics metrics() {
    Metrics all =
        settings.metricsOf(
            writer.getFooter(), ranges.stream().flatMap(range -> range.floatMetrics().stream()));
    Map<Integer, ByteBuffer> lower = new HashMap<>(all.lowerBounds());
    Map<Integer, ByteBuffer> upper = new HashMap<>(all.upperBounds());
    for (ColumnRange range : ranges) {
      range.unbounded().ifPresent(lower::remove);
      range.unbounded().ifPresent(upper::remove);
    }
    return new Metrics(
        all.recordCount(),
        all.columnSizes(),
        all.valueCounts(),
        all.nullValueCounts(),
        all.nanValueCounts(),
        lower,
        upper);
  }

  /** Lets go of an unfinished file, which the caller deletes. */
  void abandon() {
    IOUtils.closeQuietly(stream);
  }

  private record Target(CountingOutputStream out) implements org.apache.parquet.io.OutputFile {
    @Override
    public PositionOutputStream create(long unused) {
      return new DelegatingPositionOutputStream(out) {
        @Override
        public long getPos() {
          return out.getByteCount();
        }
      };
    }

    @Override
    public PositionOutputStream createOrOverwrite(long unused) {
      return create(unused);
    }

    @Override
    public boolean supportsBlockSize() {
      return false;
    }

    @Override
    public long defaultBlockSize() {
      return 0;
    }
  }
}
