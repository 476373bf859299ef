package dev.lakeplan.iceberg.internal.column;

import dev.lakeplan.iceberg.internal.avro.ByteSink;
import dev.lakeplan.iceberg.internal.avro.LittleEndian;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.column.values.ValuesWriter;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.column.values.bloomfilter.XxHash;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Encodes one column of one row group. As Parquet's own writer does, it starts with a dictionary,
 * and gives that up if the first page gains nothing by it, or once it is full. One thread at a time
 * may use it, while others compress its pages.
 */
final class ChunkEncoder {
  private final ColumnDescriptor leaf;
  private final WriterSettings settings;
  private final ColumnRange range;

  /** The hashes of the values outside the dictionary, if the column has a Bloom filter. */
  private final LongStream.@Nullable Builder hashes;

  private final List<EncodedPage> pages = new ArrayList<>();
  private @Nullable ValueIds ids;
  private @Nullable Column dictionary;

  /** How many of the dictionary's values the pages refer to. */
  private int dictionarySize;

  private long valuesOutsideDictionary;
  private long nulls;
  private long boundBytes;
  private int uuidHalves;
  private @Nullable BloomFilter bloomFilter;
  private @Nullable DictionaryPage dictionaryPage;

  ChunkEncoder(
      ColumnDescriptor leaf, WriterSettings settings, ColumnRange range, long dictionaryHeap) {
    this.leaf = leaf;
    this.settings = settings;
    this.range = range;
    this.hashes = settings.hasBloomFilter(leaf) ? LongStream.builder() : null;
    this.ids = settings.hasDictionary(leaf) ? new ValueIds(leaf, dictionaryHeap) : null;
  }

  /** The bytes of its dictionary, before compression. */
  long dictionaryBytes() {
    return dictionary == null ? 0 : dictionary.offset(dictionarySize);
  }

  /** The heap that it takes beside its pages. */
  long heapBytes() {
    return (ids != null ? ids.heapBytes() : dictionaryBytes())
        + boundBytes
        + (hashes == null ? 0 : valuesOutsideDictionary * Long.BYTES);
  }

  /** Encodes more rows, and returns their pages, which are still to be compressed. */
  List<EncodedPage> add(Column column) {
    int first = pages.size();
    int count = Math.min(column.rows, 1 + column.size / settings.pageBytes);
    for (long page = 0; page < count; page++) {
      pages.add(
          encode(
              column,
              (int) (column.rows * page / count),
              (int) (column.rows * (page + 1) / count)));
    }
    return List.copyOf(pages.subList(first, pages.size()));
  }

  private EncodedPage encode(Column column, int fromRow, int toRow) {
    int fromLevel = fromRow == 0 ? 0 : column.firstLevel(fromRow);
    int toLevel = toRow == column.rows ? column.levels : column.firstLevel(toRow);
    int from = fromRow == 0 ? 0 : column.firstValue(fromRow);
    int to = toRow == column.rows ? column.values : column.firstValue(toRow);
    int pageNulls = toLevel - fromLevel - (to - from);
    Statistics<?> statistics = range.ofPage(column, from, to, pageNulls);
    nulls += pageNulls;
    uuidHalves |= ColumnRange.uuidHalvesOf(statistics);
    boundBytes +=
        from == to ? 0 : statistics.getMinBytes().length + statistics.getMaxBytes().length;
    int[] pageIds = idsOf(column, from, to);
    ByteSink out =
        new ByteSink(
            64
                + (toLevel - fromLevel)
                + (pageIds != null ? 3 * (to - from) : column.offset(to) - column.offset(from)));
    int repetitionBytes =
        writeLevels(column.repetitions, fromLevel, toLevel, column.maxRepetition, out);
    int definitionBytes =
        writeLevels(column.definitions, fromLevel, toLevel, column.maxDefinition, out);
    Encoding encoding =
        pageIds != null ? writeIds(pageIds, out) : writeValues(column, from, to, out);
    return new EncodedPage(
        new EncodedPage.Counts(
            toRow - fromRow, toLevel - fromLevel, pageNulls, repetitionBytes, definitionBytes),
        settings.hasStatistics(leaf) ? statistics : Statistics.noopStats(leaf.getPrimitiveType()),
        encoding,
        out,
        settings);
  }

  private int writeLevels(byte[] levels, int from, int to, int largest, ByteSink out) {
    int start = out.size();
    if (largest > 0) {
      out.extend(settings.version2 ? 0 : Integer.BYTES);
      HybridWriter.write(levels, from, to, largest, out);
      if (!settings.version2) {
        LittleEndian.putInt(out.bytes(), start, out.size() - start - Integer.BYTES);
      }
    }
    return out.size() - start;
  }

  /** Null if the page is not to use the dictionary. */
  private int @Nullable [] idsOf(Column column, int from, int to) {
    if (ids == null) {
      return null;
    }
    int[] found = ids.idsOf(column, from, to, settings.dictionaryBytes);
    long idBytes = (long) (to - from) * HybridWriter.bitsFor(ids.distinct.values - 1) / 8;
    if (found == null
        || (dictionary == null
            && idBytes + ids.distinct.size >= column.offset(to) - column.offset(from))) {
      ids = null;
      return null;
    }
    dictionary = ids.distinct;
    dictionarySize = ids.distinct.values;
    return found;
  }

  @SuppressWarnings("deprecation") // Pages of version 1 have this name for it.
  private Encoding writeIds(int[] pageIds, ByteSink out) {
    int bitWidth = HybridWriter.bitsFor(dictionarySize - 1);
    int at = out.extend(1);
    out.bytes()[at] = (byte) bitWidth;
    HybridWriter.write(pageIds, bitWidth, out);
    return settings.version2 ? Encoding.RLE_DICTIONARY : Encoding.PLAIN_DICTIONARY;
  }

  private Encoding writeValues(Column column, int from, int to, ByteSink out) {
    valuesOutsideDictionary += to - from;
    addHashes(column, from, to);
    PrimitiveTypeName type = leaf.getPrimitiveType().getPrimitiveTypeName();
    if (!settings.version2 && type != PrimitiveTypeName.BOOLEAN) {
      out.write(column.data, column.offset(from), column.offset(to) - column.offset(from));
      return Encoding.PLAIN;
    }
    try (ValuesWriter writer = settings.newValuesWriter(leaf)) {
      for (int value = from; value < to; value++) {
        long bits = LittleEndian.getLong(column.data, column.start(value));
        switch (type) {
          case BOOLEAN -> writer.writeBoolean((byte) bits != 0);
          case INT32 -> writer.writeInteger((int) bits);
          case INT64 -> writer.writeLong(bits);
          case FLOAT -> writer.writeFloat(Float.intBitsToFloat((int) bits));
          case DOUBLE -> writer.writeDouble(Double.longBitsToDouble(bits));
          default -> writer.writeBytes(column.binary(value));
        }
      }
      byte[] bytes = PageCompressor.bytesOf(writer.getBytes());
      out.write(bytes, 0, bytes.length);
      return writer.getEncoding();
    }
  }

  private void addHashes(Column column, int from, int to) {
    XxHash hash = new XxHash();
    for (int value = from; hashes != null && value < to; value++) {
      hashes.add(hash.hashByteBuffer(column.binary(value).toByteBuffer()));
    }
  }

  /** Compresses the dictionary, and fills the Bloom filter. No more rows can be added. */
  @SuppressWarnings("deprecation") // Pages of version 1 have this name for it.
  void finish() {
    // A dictionary of all values tells readers more than a filter does.
    if (hashes != null && valuesOutsideDictionary > 0) {
      Optional.ofNullable(dictionary).ifPresent(values -> addHashes(values, 0, dictionarySize));
      bloomFilter = settings.newBloomFilter(leaf, valuesOutsideDictionary + dictionarySize);
      hashes.build().forEach(bloomFilter::insertHash);
    }
    if (dictionary != null) {
      int length = dictionary.offset(dictionarySize);
      dictionaryPage =
          new DictionaryPage(
              BytesInput.from(settings.compressor.compress(dictionary.data, 0, length)),
              length,
              dictionarySize,
              settings.version2 ? Encoding.PLAIN : Encoding.PLAIN_DICTIONARY);
    }
  }

  /** Writes the finished chunk, whose pages have all been compressed. */
  void writeTo(ParquetFileWriter file) throws IOException {
    file.startColumn(
        leaf, pages.stream().mapToLong(EncodedPage::levels).sum(), settings.compressor.codec());
    if (dictionaryPage != null) {
      file.writeDictionaryPage(dictionaryPage);
    }
    for (EncodedPage page : pages) {
      page.writeTo(file, leaf);
    }
    if (uuidHalves == ColumnRange.BOTH_HALVES && settings.hasStatistics(leaf)) {
      file.invalidateStatistics(
          Statistics.getBuilderForReading(leaf.getPrimitiveType()).withNumNulls(nulls).build());
    }
    if (bloomFilter != null) {
      file.addBloomFilter(String.join(".", leaf.getPath()), bloomFilter);
    }
    file.endColumn();
  }
}
