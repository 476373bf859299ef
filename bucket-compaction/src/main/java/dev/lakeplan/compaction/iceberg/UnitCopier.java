package dev.lakeplan.compaction.iceberg;

import dev.lakeplan.batch.SubTask;
import dev.lakeplan.batch.internal.Cores;
import dev.lakeplan.batch.internal.Pipeline;
import dev.lakeplan.iceberg.internal.DataLocations;
import dev.lakeplan.iceberg.internal.column.Batch;
import dev.lakeplan.iceberg.internal.column.BatchBuilder;
import dev.lakeplan.iceberg.internal.column.BatchSorter;
import dev.lakeplan.iceberg.internal.column.BatchWriter;
import dev.lakeplan.iceberg.internal.column.RowOrder;
import dev.lakeplan.iceberg.internal.column.WriterSettings;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.types.TypeUtil;
import org.jspecify.annotations.Nullable;

/**
 * Copies the live rows of some files into new ones, on all cores.
 *
 * <p>The sub-task's memory is the measure of everything: the writer takes three quarters as much,
 * the readers half as much, and a sort half as much again.
 */
final class UnitCopier {
  /** A larger file is read in pieces, by several threads. */
  private static final long PIECE_BYTES = 16 << 20;

  private static final long LEAST_BYTES_PER_THREAD = 8 << 20;

  /** A reader holds a page of each column, which typically has this size. */
  private static final long PAGE_BYTES = 192 << 10;

  private final Table table;
  private final SubTask task;
  private final Schema schema;
  private final Ordering ordering;
  private final SourceFiles sources;
  private final OriginLog origins;
  private final Function<String, OutputFile> newFile;
  private final WriterSettings settings;
  private final CachedDeletes deletes;
  private final long memory;
  private final int threads;
  private final FileBatches reader;

  /**
   * What to copy, and where to.
   *
   * @param origin the number of the unit's rows that come before these files
   * @param movesTo the spec that the rows move to, or null if they stay in their partition
   */
  record Copy(
      List<Candidate> files,
      long origin,
      SourceFiles.Shared bucket,
      @Nullable PartitionSpec movesTo,
      IntFunction<String> names,
      long targetBytes) {}

  /** Takes the table's schema, and what opens a file that the caller deletes after a failure. */
  UnitCopier(
      Table table,
      Schema pinned,
      Ordering ordering,
      SubTask task,
      SourceFiles sources,
      OriginLog origins,
      Function<String, OutputFile> newFile) {
    this.table = table;
    this.task = task;
    this.schema =
        TableUtil.supportsRowLineage(table) ? MetadataColumns.schemaWithRowLineage(pinned) : pinned;
    this.ordering = ordering;
    this.sources = sources;
    this.origins = origins;
    this.newFile = newFile;
    this.settings =
        new WriterSettings(
            schema, table.properties(), MetricsConfig.forTable(table), ordering.requestedColumns());
    this.memory = task.workspace().memoryBytes();
    this.deletes = new CachedDeletes(table.io(), memory);
    this.threads =
        (int)
            Math.max(
                1,
                Math.min(
                    Cores.available(),
                    memory
                        / Math.max(LEAST_BYTES_PER_THREAD, PAGE_BYTES * schema.idToName().size())));
    this.reader = new FileBatches(table, schema, deletes, memory / 4 / threads);
  }

  /**
   * Writes no file if no row is left.
   *
   * @throws UnsafeRewriteException if a value would change, or the row counts do not add up
   */
  List<DataFile> copy(Copy copy) {
    LongAdder deleted = new LongAdder();
    List<DataFile> written;
    try (Output out = new Output(copy)) {
      if (ordering.sorts() || copy.movesTo() != null) {
        sort(copy, deleted, out);
      } else {
        pack(copy, deleted, out);
      }
      written = out.finish();
    }
    long rows = written.stream().mapToLong(DataFile::recordCount).sum();
    long live = Candidate.rowsOf(copy.files()) - deleted.sum();
    if (rows != live) {
      throw new UnsafeRewriteException(
          "%s rows were written for the %s of files such as %s"
              .formatted(rows, live, copy.bucket().sample().location()));
    }
    return written;
  }

  private Iterator<FileBatches.Piece> piecesOf(Copy copy) {
    AtomicLong origin = new AtomicLong(copy.origin());
    return copy.files().stream()
        .flatMap(
            candidate -> {
              SourceFile file = sources.get(candidate, copy.bucket());
              long first = origin.getAndAdd(file.rows());
              int parts =
                  file.format() == FileFormat.PARQUET && file.deletes().isEmpty()
                      ? (int) (1 + file.bytes() / PIECE_BYTES)
                      : 1;
              return IntStream.range(0, parts)
                  .mapToObj(part -> new FileBatches.Piece(file, first, part, parts));
            })
        .iterator();
  }

  private void read(
      FileBatches.Piece piece, Copy copy, LongAdder deleted, Consumer<FileBatches.Rows> sink) {
    reader.read(
        piece,
        copy.bucket().bounds(),
        rows -> {
          deleted.add(rows.deleted().cardinality());
          task.advance().accept(0);
          sink.accept(rows);
        });
    task.advance().accept(piece.part() == 0 ? 1 : 0);
  }

  private void pack(Copy copy, LongAdder deleted, Output out) {
    record Live(Batch batch, BitSet deleted, int rows, long origin) {}
    new Pipeline<FileBatches.Piece, Live>(
            piecesOf(copy), live -> live.batch().heapBytes(), memory / 4)
        .run(
            threads,
            () ->
                (piece, emit) ->
                    read(
                        piece,
                        copy,
                        deleted,
                        rows ->
                            emit.accept(
                                new Live(
                                    rows.batch().without(rows.deleted()),
                                    rows.deleted(),
                                    rows.batch().rows(),
                                    rows.origin()))),
            live -> {
              for (int from = live.deleted().nextClearBit(0); from < live.rows(); ) {
                int next = live.deleted().nextSetBit(from);
                int to = next < 0 ? live.rows() : next;
                origins.add(live.origin() + from, to - from);
                from = live.deleted().nextClearBit(to);
              }
              out.writer.write(live.batch());
            });
  }

  /** Gives each piece to one of the threads, and waits for them all. */
  private void forEachPiece(Copy copy, Supplier<Consumer<FileBatches.Piece>> newWorker) {
    new Pipeline<FileBatches.Piece, Boolean>(piecesOf(copy), done -> 0, 1)
        .run(
            threads,
            () -> {
              Consumer<FileBatches.Piece> worker = newWorker.get();
              return (piece, emit) -> {
                worker.accept(piece);
                emit.accept(true);
              };
            },
            done -> {});
  }

  private void sort(Copy copy, LongAdder deleted, Output out) {
    ZOrder curve = ordering.zOrder() ? sample(copy) : null;
    NewPartitions partitions =
        copy.movesTo() == null ? null : new NewPartitions(schema, copy.movesTo());
    try (BatchSorter sorter = new BatchSorter(task.workspace().share(2), threads)) {
      forEachPiece(
          copy,
          () -> {
            BatchSorter.Keys keys = curve != null ? curve : new RowOrder(schema, ordering.order());
            BatchSorter.Input input =
                sorter.newInput(partitions == null ? keys : partitions.before(keys));
            return piece ->
                read(
                    piece,
                    copy,
                    deleted,
                    rows -> input.add(rows.batch(), rows.deleted(), rows.origin()));
          });
      BatchBuilder builder = new BatchBuilder(schema);
      while (sorter.next()) {
        StructLike partition = partitions == null ? out.partition : partitions.of(sorter.key());
        if (partition != out.partition || builder.isFull(reader.batchBytes())) {
          task.advance().accept(0);
          out.writer.write(builder.take());
          out.moveTo(partition);
        }
        origins.add(sorter.number(), 1);
        sorter.addTo(builder);
      }
      out.writer.write(builder.take());
    }
  }

  /** Reads the curve's columns once before the sort. */
  private ZOrder sample(Copy copy) {
    Schema columns = TypeUtil.select(schema, ordering.requestedColumns());
    FileBatches narrow = new FileBatches(table, columns, deletes, memory / 4 / threads);
    ZOrder.Sample sample =
        new ZOrder.Sample(columns, ordering.order(), Candidate.rowsOf(copy.files()));
    forEachPiece(
        copy,
        () ->
            piece ->
                narrow.read(
                    piece.withoutDeletes(),
                    copy.bucket().bounds(),
                    rows -> sample.add(rows.batch(), rows.origin())));
    return new ZOrder(schema, ordering.order(), sample);
  }

  /** The new files, in one partition after another. */
  private final class Output implements AutoCloseable {
    final BatchWriter writer;
    StructLike partition;
    private final PartitionSpec spec;
    private final List<DataFile> files = new ArrayList<>();
    private int parts;

    Output(Copy copy) {
      DataFile sample = copy.bucket().sample();
      spec = Objects.requireNonNullElse(copy.movesTo(), table.specs().get(sample.specId()));
      partition = sample.partition();
      writer =
          new BatchWriter(
              settings,
              () ->
                  newFile.apply(
                      DataLocations.of(
                          table.locationProvider(), spec, partition, copy.names().apply(parts++))),
              Map.of(),
              copy.targetBytes(),
              memory / 4 * 3);
    }

    void moveTo(StructLike next) {
      if (next != partition) {
        finish();
        partition = next;
      }
    }

    List<DataFile> finish() {
      writer
          .finish()
          .forEach(
              file ->
                  files.add(
                      file.toEntry(spec, partition).withSortOrder(ordering.forEntries()).build()));
      return files;
    }

    @Override
    public void close() {
      writer.close();
    }
  }
}
