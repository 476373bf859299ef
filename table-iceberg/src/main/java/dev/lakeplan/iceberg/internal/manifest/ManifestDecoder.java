package dev.lakeplan.iceberg.internal.manifest;

import dev.lakeplan.iceberg.internal.avro.AvroContainer;
import dev.lakeplan.iceberg.internal.avro.AvroCursor;
import dev.lakeplan.iceberg.internal.avro.AvroField;
import dev.lakeplan.iceberg.internal.avro.BlockDecompressor;
import dev.lakeplan.iceberg.internal.avro.ByteSink;
import dev.lakeplan.iceberg.internal.avro.CorruptFileException;
import dev.lakeplan.iceberg.internal.manifest.EntryLayout.Step;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.io.CloseableGroup;
import org.apache.iceberg.io.InputFile;

/**
 * Decodes manifests straight into columns. It reuses its memory, and serves one thread at a time.
 */
public final class ManifestDecoder {
  /**
   * One per field, not one switch over all: the JIT then compiles many small methods at once, where
   * a single large one took it much of a first plan.
   */
  private interface ValueReader {
    void read(AvroCursor in, int row);
  }

  private record FieldReader(AvroField field, ValueReader value) {}

  private final BlockDecompressor decompressor;
  private final ManifestColumns columns = new ManifestColumns();
  private final StatsTable stats = columns.stats();
  private final ByteSink list = new ByteSink();
  private final ColumnChoice choice = new ColumnChoice();
  private boolean keepsAll;

  /** Makes a decoder with empty buffers. */
  public ManifestDecoder() {
    this(new BlockDecompressor());
  }

  ManifestDecoder(BlockDecompressor decompressor) {
    this.decompressor = decompressor;
  }

  /**
   * Decodes a manifest. The result is valid until the next call.
   *
   * @param spec names the partition fields of a manifest that has no field ids
   * @throws CorruptFileException if the bytes are not a manifest, or end within a block. {@link
   *     ListedManifest#checkWhole} notices missing blocks.
   */
  public ManifestColumns decode(byte[] file, PartitionSpec spec) {
    keepsAll = true;
    return AvroContainer.decode(
        () -> decodeEitherWay(() -> new AvroContainer(file, decompressor), spec));
  }

  /**
   * Does the same, but keeps the statistics of only some columns.
   *
   * @param columnIds tells their field ids
   */
  public ManifestColumns decode(byte[] file, PartitionSpec spec, IntPredicate columnIds) {
    keepsAll = false;
    choice.reset(columnIds);
    return AvroContainer.decode(
        () -> decodeEitherWay(() -> new AvroContainer(file, decompressor), spec));
  }

  /** Does the same, and reads the file from storage as it goes. */
  public ManifestColumns decode(InputFile file, PartitionSpec spec, IntPredicate columnIds) {
    keepsAll = false;
    choice.reset(columnIds);
    try (CloseableGroup streams = new CloseableGroup()) {
      return AvroContainer.decode(() -> decodeEitherWay(() -> open(file, streams), spec));
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  private AvroContainer open(InputFile file, CloseableGroup streams) {
    InputStream in = file.newStream();
    streams.addCloseable(in);
    try {
      return new AvroContainer(in, decompressor);
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    }
  }

  /**
   * After such a decoding, the ids of all columns with statistics, kept or not, in rising order.
   */
  public List<Integer> columnIds() {
    return choice.met();
  }

  /**
   * Iceberg's Java library puts a length before a partition value of the fixed type, which Avro
   * does not have. Read as Avro, such a file can yield wrong partitions and no error. So its files
   * are read with lengths first, each of which must be right, and only then as Avro has it.
   */
  private ManifestColumns decodeEitherWay(Supplier<AvroContainer> opener, PartitionSpec spec) {
    AvroContainer file = opener.get();
    EntryLayout layout = EntryLayout.of(file.schema());
    List<AvroField> partition = layout.partitionFields(spec);
    if (!file.isByIcebergJava() || partition.stream().noneMatch(AvroField::isPlainFixed)) {
      return decode(file, layout, partition, false);
    }
    try {
      return AvroContainer.decode(() -> decode(file, layout, partition, true));
    } catch (CorruptFileException e) {
      choice.forget();
      return decode(opener.get(), layout, partition, false);
    }
  }

  private ManifestColumns decode(
      AvroContainer file, EntryLayout layout, List<AvroField> partition, boolean fixedHasLength) {
    FieldReader[] readers = layout.steps().stream().map(this::reader).toArray(FieldReader[]::new);
    columns.reset(partition, fixedHasLength);
    while (file.nextBlock()) {
      readBlock(readers, file.records(), file.recordCount());
    }
    for (EntryField field : ManifestColumns.REQUIRED) {
      if (!columns.vector(field).isFull(columns.size)) {
        throw new CorruptFileException("an entry has no " + field.label());
      }
    }
    completePartitions(partition);
    return columns;
  }

  /** A writer may leave out the empty tuple of an unpartitioned table. */
  private void completePartitions(List<AvroField> partition) {
    LongVector tuples = columns.numbers(EntryField.PARTITION);
    if (tuples.isFull(columns.size)) {
      return;
    }
    if (!partition.isEmpty()) {
      throw new CorruptFileException("an entry has no partition");
    }
    int empty = columns.partitions().read(new AvroCursor());
    tuples.clear();
    for (int row = 0; row < columns.size; row++) {
      tuples.set(row, empty);
    }
  }

  private void readBlock(FieldReader[] readers, AvroCursor in, int entries) {
    for (int i = 0; i < entries; i++) {
      readEntry(readers, in, columns.size++);
    }
  }

  private static void readEntry(FieldReader[] readers, AvroCursor in, int row) {
    for (FieldReader reader : readers) {
      if (reader.field().isPresent(in)) {
        reader.value().read(in, row);
      } else if (reader.field().id() == EntryField.FILE.id) {
        throw new CorruptFileException("an entry has no file");
      }
    }
  }

  private FieldReader reader(Step step) {
    EntryField target = step.target();
    return new FieldReader(
        step.field(),
        target == null
            ? (in, row) -> in.skipValue(step.field().type())
            : valueReader(step, target));
  }

  private ValueReader valueReader(Step step, EntryField target) {
    return switch (target.shape) {
      case NUMBER -> {
        LongVector into = columns.numbers(target);
        yield (in, row) -> into.set(row, in.readLong());
      }
      case BYTES ->
          step.field().isBytes()
              ? (in, row) -> readBytes(in, columns.bytes(target), row)
              : (in, row) -> readSymbol(step.field(), in, columns.bytes(target), row);
      case NUMBERS -> (in, row) -> readList(step.parts().get(0), in, columns.bytes(target), row);
      case PARTITION ->
          (in, row) -> columns.numbers(target).set(row, columns.partitions().read(in));
      case COUNTS, BOUNDS ->
          mapReader(step, target.shape == EntryField.Shape.COUNTS, StatsTable.slot(target));
      case FILE -> (in, row) -> {};
    };
  }

  private static void readBytes(AvroCursor in, BytesVector into, int row) {
    int length = in.readLength();
    into.set(row, in.bytes(), in.skip(length), length);
  }

  private static void readSymbol(AvroField field, AvroCursor in, BytesVector into, int row) {
    byte[] symbol = in.readSymbol(field.type());
    into.set(row, symbol, 0, symbol.length);
  }

  private void readList(AvroField element, AvroCursor in, BytesVector into, int row) {
    list.clear();
    for (int left = in.readBlockCount(); left > 0; left = in.itemsAfter(left)) {
      if (!element.isPresent(in)) {
        throw new CorruptFileException("a list of numbers holds a null");
      }
      list.writeLong(in.readLong());
    }
    into.set(row, list.bytes(), 0, list.size());
  }

  private ValueReader mapReader(Step step, boolean counts, int slot) {
    if (!step.keyFirst() || step.parts().stream().anyMatch(part -> part.valueBranch() >= 0)) {
      return (in, row) -> readUnusualPairs(step, counts, slot, in, row);
    }
    if (!keepsAll) {
      return counts
          ? (in, row) -> readSomeCounts(slot, in, row)
          : (in, row) -> readSomeBounds(slot, in, row);
    }
    return counts ? (in, row) -> readCounts(slot, in, row) : (in, row) -> readBounds(slot, in, row);
  }

  private void readCounts(int slot, AvroCursor in, int row) {
    for (int left = in.readBlockCount(); left > 0; left = in.itemsAfter(left)) {
      stats.counts(slot, in.readLong()).set(row, in.readLong());
    }
  }

  private void readBounds(int slot, AvroCursor in, int row) {
    for (int left = in.readBlockCount(); left > 0; left = in.itemsAfter(left)) {
      readBytes(in, stats.bounds(slot, in.readLong()), row);
    }
  }

  private void readSomeCounts(int slot, AvroCursor in, int row) {
    for (int left = in.readBlockCount(); left > 0; left = in.itemsAfter(left)) {
      left = choice.skipCounts(in, left);
      long id = in.readLong();
      long count = in.readLong();
      if (choice.keeps(id)) {
        stats.counts(slot, id).set(row, count);
      }
    }
  }

  private void readSomeBounds(int slot, AvroCursor in, int row) {
    for (int left = in.readBlockCount(); left > 0; left = in.itemsAfter(left)) {
      left = choice.skipBounds(in, left);
      long id = in.readLong();
      if (choice.keeps(id)) {
        readBytes(in, stats.bounds(slot, id), row);
      } else {
        in.skip(in.readLength());
      }
    }
  }

  /** Reads pairs whose value comes first, or whose parts are optional. */
  private void readUnusualPairs(Step step, boolean counts, int slot, AvroCursor in, int row) {
    AvroCursor[] parts = {new AvroCursor(), new AvroCursor()};
    AvroCursor key = parts[step.keyFirst() ? 0 : 1];
    AvroCursor value = parts[step.keyFirst() ? 1 : 0];
    for (int left = in.readBlockCount(); left > 0; left = in.itemsAfter(left)) {
      for (int place = 0; place < parts.length; place++) {
        AvroField part = step.parts().get(place);
        boolean present = part.isPresent(in);
        int from = in.position();
        if (present) {
          in.skipValue(part.type());
        }
        parts[place].reset(in.bytes(), from, in.position());
      }
      if (key.remaining() > 0 && value.remaining() > 0) {
        int id = Math.toIntExact(key.readLong());
        if (!keepsAll && !choice.keeps(id)) {
          continue;
        }
        if (counts) {
          stats.counts(slot, id).set(row, value.readLong());
        } else {
          readBytes(value, stats.bounds(slot, id), row);
        }
      }
    }
  }
}
