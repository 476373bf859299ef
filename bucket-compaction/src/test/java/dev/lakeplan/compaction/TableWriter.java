package dev.lakeplan.compaction;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseFileScanTask;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.DVFileWriter;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.io.FanoutDataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.util.ContentFileUtil;

/**
 * Changes a table whose first column is an int, as an engine would, through Iceberg's own classes.
 * It goes on after a commit that Iceberg refuses.
 */
final class TableWriter {
  enum Change {
    APPEND,
    UPSERT,
    EQUALITY_DELETE,
    POSITION_DELETE
  }

  private final Table table;
  private final Random random;
  private final IntFunction<Record> rows;
  private int nextId;
  private List<FileScanTask> known = List.of();
  private long knownAt;

  TableWriter(Table table, Random random, IntFunction<Record> rows) {
    this.table = table;
    this.random = random;
    this.rows = rows;
  }

  void append(int count, FileFormat format) {
    AppendFiles append = table.newFastAppend();
    write(IntStream.range(nextId, nextId + count).mapToObj(rows).toList(), format)
        .forEach(append::appendFile);
    nextId += count;
    append.commit();
  }

  /** Returns whether it has committed. */
  boolean make(Change change) {
    try {
      switch (change) {
        case APPEND -> append(3, FileFormat.PARQUET);
        case POSITION_DELETE -> deletePositions();
        default -> {
          Record row = rows.apply(random.nextInt(nextId));
          RowDelta delta = table.newRowDelta().addDeletes(deleteOf(row));
          (change == Change.UPSERT ? write(List.of(row), FileFormat.PARQUET) : List.<DataFile>of())
              .forEach(delta::addRows);
          delta.commit();
        }
      }
      return true;
    } catch (ValidationException | CommitFailedException e) {
      known = List.of();
      return false;
    }
  }

  /** Copies a file without some of its rows, and with others changed, as copy-on-write does. */
  void copyOnWrite(FileScanTask task, List<Record> liveRows) {
    OverwriteFiles overwrite = table.newOverwrite().deleteFile(task.file());
    write(
            liveRows.stream()
                .filter(row -> random.nextInt(4) > 0)
                .map(row -> random.nextBoolean() ? row : rows.apply((Integer) row.get(0)))
                .toList(),
            FileFormat.PARQUET)
        .forEach(overwrite::addFile);
    overwrite.commit();
  }

  /**
   * Writes a key twice in one commit, as Flink does: one of the rows is deleted by its position.
   */
  void upsertTwice() {
    Record row = rows.apply(random.nextInt(nextId));
    DataFile file = write(List.of(row, row), FileFormat.PARQUET).get(0);
    RowDelta delta = table.newRowDelta().addDeletes(deleteOf(row)).addRows(file);
    FileScanTask task =
        new BaseFileScanTask(
            file,
            null,
            SchemaParser.toJson(table.schema()),
            PartitionSpecParser.toJson(table.spec()),
            null);
    if (TableUtil.formatVersion(table) >= 3) {
      addVector(task, delta.validateFromSnapshot(table.currentSnapshot().snapshotId()));
    } else {
      addPositions(new ArrayList<>(List.of(task)), delta);
    }
    delta.commit();
  }

  private OutputFileFactory files(FileFormat format) {
    return OutputFileFactory.builderFor(table, 0, 0).format(format).build();
  }

  private StructLike partitionOf(Record row) {
    PartitionKey key = new PartitionKey(table.spec(), table.schema());
    key.partition(new InternalRecordWrapper(table.schema().asStruct()).wrap(row));
    return table.spec().isPartitioned() ? key : null;
  }

  private List<DataFile> write(List<Record> records, FileFormat format) {
    FanoutDataWriter<Record> writer =
        new FanoutDataWriter<>(
            new GenericFileWriterFactory.Builder(table)
                .dataFileFormat(format)
                .dataSortOrder(SortOrder.unsorted())
                .build(),
            files(format),
            table.io(),
            Long.MAX_VALUE);
    records.forEach(row -> writer.write(row, table.spec(), partitionOf(row)));
    Uncheck.run(writer::close);
    return writer.result().dataFiles();
  }

  private DeleteFile deleteOf(Record row) {
    Schema key = table.schema().select("id");
    EqualityDeleteWriter<Record> writer =
        new GenericFileWriterFactory.Builder(table)
            .equalityFieldIds(new int[] {1})
            .equalityDeleteRowSchema(key)
            .build()
            .newEqualityDeleteWriter(
                files(FileFormat.PARQUET).newOutputFile(), table.spec(), partitionOf(row));
    writer.write(GenericRecord.create(key).copy("id", row.get(0)));
    Uncheck.run(writer::close);
    return writer.toDeleteFile();
  }

  /**
   * In version 2 it plans only after a refusal, which makes it as quick as such a writer can be.
   */
  private void deletePositions() {
    boolean vectors = TableUtil.formatVersion(table) >= 3;
    if (known.isEmpty() || vectors) {
      table.refresh();
      knownAt = table.currentSnapshot().snapshotId();
      known = tasksOf(table);
    }
    List<FileScanTask> targets = new ArrayList<>(List.of(known.get(random.nextInt(known.size()))));
    known.stream()
        .filter(other -> other != targets.get(0) && other.spec().equals(targets.get(0).spec()))
        .filter(other -> !vectors && other.partition().equals(targets.get(0).partition()))
        .limit(random.nextInt(2))
        .toList()
        .forEach(targets::add);
    RowDelta delta =
        table
            .newRowDelta()
            .validateFromSnapshot(knownAt)
            .validateDataFilesExist(targets.stream().map(task -> task.file().location()).toList());
    if (vectors) {
      addVector(targets.get(0), delta);
    } else {
      addPositions(targets, delta);
    }
    delta.commit();
    knownAt =
        table.currentSnapshot().operation().equals("delete")
            ? table.currentSnapshot().snapshotId()
            : knownAt;
  }

  private void addVector(FileScanTask task, RowDelta delta) {
    List<DeleteFile> before = task.deletes().stream().filter(ContentFileUtil::isDV).toList();
    DVFileWriter writer =
        new BaseDVFileWriter(
            files(FileFormat.PUFFIN),
            path ->
                before.isEmpty()
                    ? null
                    : new BaseDeleteLoader(table.io()::newInputFile)
                        .loadPositionDeletes(before, path));
    writer.delete(
        task.file().location(),
        random.nextLong(task.file().recordCount()),
        task.spec(),
        task.partition());
    Uncheck.run(writer::close);
    writer.result().deleteFiles().forEach(delta::addDeletes);
    before.forEach(delta::removeDeletes);
  }

  private void addPositions(List<FileScanTask> targets, RowDelta delta) {
    PositionDeleteWriter<Record> writer =
        new GenericFileWriterFactory.Builder(table)
            .build()
            .newPositionDeleteWriter(
                files(FileFormat.PARQUET).newOutputFile(),
                targets.get(0).spec(),
                targets.get(0).partition());
    targets.sort(Comparator.comparing(task -> task.file().location()));
    for (FileScanTask task : targets) {
      writer.write(
          PositionDelete.<Record>create()
              .set(task.file().location(), random.nextLong(task.file().recordCount())));
    }
    Uncheck.run(writer::close);
    delta.addDeletes(writer.toDeleteFile());
  }

  static List<FileScanTask> tasksOf(Table table) {
    return StreamSupport.stream(
            table.newScan().includeColumnStats().planFiles().spliterator(), false)
        .sorted(
            Comparator.comparing((FileScanTask task) -> task.file().dataSequenceNumber())
                .thenComparing(task -> task.spec().partitionToPath(task.partition())))
        .toList();
  }
}
