package dev.lakeplan.planner.core.oracle;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Types;

/** What a snapshot holds, as the test knows it without reading any metadata. */
record Contents(List<Data> data, List<Delete> deletes) {
  static final Contents EMPTY = new Contents(List.of(), List.of());

  /** A data file and its rows. */
  record Data(DataFile file, List<Row> rows, long sequenceNumber) {
    String path() {
      return file.location();
    }
  }

  /**
   * A delete file.
   *
   * @param positions the rows that a position delete removes, by data file
   * @param keyColumns the columns that an equality delete compares
   * @param keys the rows whose keys an equality delete removes
   */
  record Delete(
      DeleteFile file,
      Map<String, Set<Integer>> positions,
      List<Column> keyColumns,
      List<Row> keys,
      long sequenceNumber) {

    boolean isVector() {
      return file.format() == FileFormat.PUFFIN;
    }

    /** Whether this is an equality delete that covers the file, whatever their values. */
    boolean equalityCovers(Data data) {
      boolean global = file.partition().size() == 0;
      boolean samePartition =
          file.specId() == data.file.specId()
              && widened(file.partition()).equals(widened(data.file.partition()));
      return !keyColumns.isEmpty()
          && sequenceNumber > data.sequenceNumber
          && (global || samePartition);
    }

    boolean removes(Data data, int position) {
      if (equalityCovers(data)) {
        List<Object> key = keyOf(data.rows.get(position));
        return keys.stream().map(this::keyOf).anyMatch(key::equals);
      }
      return positions.getOrDefault(data.path(), Set.of()).contains(position);
    }

    private List<Object> keyOf(Row row) {
      return keyColumns.stream().map(column -> widened(row.values().get(column.id()))).toList();
    }
  }

  /** The deletes that remove a row. A file's deletion vector replaces its position deletes. */
  List<Delete> removing(Data file, int position) {
    boolean hasVector = vectorOf(file).isPresent();
    return deletes.stream()
        .filter(delete -> !hasVector || delete.isVector() || !delete.keyColumns.isEmpty())
        .filter(delete -> delete.removes(file, position))
        .toList();
  }

  Optional<Delete> vectorOf(Data file) {
    return deletes.stream()
        .filter(delete -> delete.isVector() && delete.positions.containsKey(file.path()))
        .findAny();
  }

  Contents without(List<Data> goneData, List<Delete> goneDeletes) {
    return new Contents(
        data.stream().filter(file -> !goneData.contains(file)).toList(),
        deletes.stream().filter(file -> !goneDeletes.contains(file)).toList());
  }

  /** Adds files, which take the sequence number that their commit gave them. */
  Contents with(List<Data> newData, List<Delete> newDeletes, long sequenceNumber) {
    List<Data> allData = new ArrayList<>(data);
    List<Delete> allDeletes = new ArrayList<>(deletes);
    newData.forEach(added -> allData.add(new Data(added.file, added.rows, sequenceNumber)));
    newDeletes.forEach(
        added ->
            allDeletes.add(
                new Delete(
                    added.file, added.positions, added.keyColumns, added.keys, sequenceNumber)));
    return new Contents(allData, allDeletes);
  }

  private static List<Object> widened(StructLike partition) {
    return IntStream.range(0, partition.size())
        .mapToObj(pos -> widened(partition.get(pos, Object.class)))
        .toList();
  }

  private static Object widened(Object value) {
    return Values.promoted(Values.promoted(value, Types.LongType.get()), Types.DoubleType.get());
  }
}
