package dev.lakeplan.upkeep.internal.advice;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.lakeplan.iceberg.internal.column.Batch;
import dev.lakeplan.iceberg.internal.column.BatchReader;
import dev.lakeplan.iceberg.internal.column.FieldReader;
import dev.lakeplan.iceberg.internal.column.RowOrder;
import dev.lakeplan.iceberg.internal.parquet.ParquetFiles;
import dev.lakeplan.iceberg.internal.parquet.ParquetInput;
import dev.lakeplan.valueindex.internal.store.ValueHash;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.types.TypeUtil;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * How the values of a column repeat, as the first rows of a few files show it. No statistic of a
 * manifest tells a key from a status, and only the first gains by an index.
 *
 * @param rowsPerFile the rows that a value has in a file that holds it
 * @param inOtherFile the chance that any other file holds it too
 * @param byteShare the column's share of a file's bytes
 */
record ValueSample(double rowsPerFile, double inOtherFile, double byteShare) {

  private static final Logger LOG = LoggerFactory.getLogger(ValueSample.class);
  private static final int FILES = 6;
  private static final int ROWS_PER_FILE = 200_000;
  private static final int BUFFER_BYTES = 1 << 20;

  /** Files never change, and a tuned table is judged twice a minute. */
  private static final Cache<List<?>, ValueSample> KNOWN =
      Caffeine.newBuilder().maximumSize(1_000).executor(Runnable::run).build();

  /** The distinct hashes of a file's first rows, in order. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Values(long[] distinct, long count, double shareRead, double byteShare) {

    /** Finds how often each value must occur for the sample to hold so many distinct ones. */
    double rowsPerValue() {
      double all = count / shareRead;
      double low = 1;
      double high = all;
      for (int step = 0; step < 40; step++) {
        double rows = Math.sqrt(low * high);
        if (all / rows * (1 - Math.pow(1 - shareRead, rows)) > distinct.length) {
          low = rows;
        } else {
          high = rows;
        }
      }
      return low;
    }

    /** The share of another file's values that this whole file holds. */
    double holdsOf(Values other) {
      long common =
          Arrays.stream(other.distinct)
              .filter(hash -> Arrays.binarySearch(distinct, hash) >= 0)
              .count();
      return 1 - Math.pow(1 - (double) common / other.distinct.length, 1 / shareRead);
    }
  }

  /** Reads some of the files. It is empty if none is a Parquet file with values of the column. */
  static Optional<ValueSample> of(FileIO io, Schema schema, int column, List<DataFile> all) {
    List<DataFile> parquet =
        all.stream().filter(file -> file.format() == FileFormat.PARQUET).toList();
    int count = Math.min(FILES, parquet.size());
    List<DataFile> files =
        IntStream.range(0, count).mapToObj(i -> parquet.get(i * parquet.size() / count)).toList();
    Schema projection = TypeUtil.select(schema, Set.of(column));
    List<?> key = List.of(column, files.stream().map(DataFile::location).toList());
    Optional<ValueSample> sample =
        Optional.ofNullable(KNOWN.getIfPresent(key))
            .or(
                () ->
                    of(
                        files.stream()
                            .flatMap(file -> read(io, projection, column, file).stream())
                            .toList()));
    sample.ifPresent(found -> KNOWN.put(key, found));
    return sample;
  }

  private static Optional<ValueSample> of(List<Values> files) {
    if (files.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        new ValueSample(
            files.stream().mapToDouble(Values::rowsPerValue).average().orElseThrow(),
            IntStream.range(0, files.size() > 1 ? files.size() : 0)
                .mapToDouble(i -> files.get(i).holdsOf(files.get((i + 1) % files.size())))
                .average()
                .orElse(0),
            files.stream().mapToDouble(Values::byteShare).average().orElseThrow()));
  }

  private static Optional<Values> read(FileIO io, Schema projection, int column, DataFile file) {
    try (ParquetInput in =
        new ParquetInput(io.newInputFile(file.location(), file.fileSizeInBytes()), BUFFER_BYTES)) {
      BatchReader reader = new BatchReader(in.schema(), ParquetFiles.typeOf(projection), Set.of());
      FieldReader field = new FieldReader(projection, column);
      LongStream.Builder hashes = LongStream.builder();
      long rows = 0;
      for (BlockMetaData group :
          reader.fieldIds().isEmpty() ? List.<BlockMetaData>of() : in.rowGroups()) {
        long end = Math.min(ROWS_PER_FILE, rows + group.getRowCount());
        if (rows < end) {
          reader.start(in.pagesOf(group, rows), group.getTotalByteSize());
        }
        while (rows < end) {
          Batch batch = reader.read((int) Math.min(10_000, end - rows), BUFFER_BYTES);
          for (int row = 0; row < batch.rows(); row++) {
            Object value = field.getUndecoded(batch, row);
            if (value != null) {
              hashes.add(ValueHash.ofBytes(RowOrder.keyOf(value)));
            }
          }
          rows += batch.rows();
        }
      }
      long[] all = hashes.build().toArray();
      Arrays.sort(all);
      long[] distinct =
          IntStream.range(0, all.length)
              .filter(i -> i == 0 || all[i] != all[i - 1])
              .mapToLong(i -> all[i])
              .toArray();
      double shareRead = (double) rows / Math.max(rows, file.recordCount());
      return all.length == 0
          ? Optional.empty()
          : Optional.of(
              new Values(
                  distinct, all.length, shareRead, bytesOf(in, column) / file.fileSizeInBytes()));
    } catch (IOException | RuntimeException e) {
      LOG.debug("{} is left out of a sample", file.location(), e);
      return Optional.empty();
    }
  }

  private static double bytesOf(ParquetInput in, int column) {
    return in.rowGroups().stream()
        .flatMap(group -> group.getColumns().stream())
        .filter(
            chunk -> {
              var id = in.schema().getType(chunk.getPath().toArray()).getId();
              return id != null && id.intValue() == column;
            })
        .mapToDouble(chunk -> (double) chunk.getTotalSize())
        .sum();
  }
}
