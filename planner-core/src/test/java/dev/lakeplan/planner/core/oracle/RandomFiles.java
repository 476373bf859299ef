package dev.lakeplan.planner.core.oracle;

import dev.lakeplan.planner.core.oracle.Contents.Data;
import dev.lakeplan.planner.core.oracle.Contents.Delete;
import dev.lakeplan.planner.core.oracle.RowMetrics.Detail;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;

/** Describes data and delete files. None is written: each is derived from a few kept rows. */
final class RandomFiles {
  private static final List<String> FOLDERS =
      List.of("data", "data", "data", "data/a=\"quoted\" \\ b", "data/é😀\t", "x".repeat(150));

  private final Dice dice;
  private final Table table;
  private int made;

  RandomFiles(Dice dice, Table table) {
    this.dice = dice;
    this.table = table;
  }

  /**
   * Files of the current spec. A long run is in order, so that whole pages of it can be skipped.
   */
  List<Data> data(int count) {
    Detail usual = detail();
    int awkwardPercent = count > 50 ? dice.oneOf(0, 0, 1, 10) : dice.oneOf(0, 10, 25, 60);
    int start = dice.between(-30, 20);
    List<Data> files = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      int place = count > 50 ? start + i / 4 : start + dice.between(-12, 12);
      Detail detail = dice.percent(awkwardPercent) ? detail() : usual;
      files.add(data(rowsOfOnePartition(place, awkwardPercent), detail));
    }
    return files;
  }

  /** Deletes from one file, which it names in its metadata or only by the bounds of its paths. */
  Delete positionsOf(Data target) {
    Map<String, Set<Integer>> positions = Map.of(target.path(), somePositions(target));
    FileMetadata.Builder file = positionFile(target, positions, dice.percent(50));
    if (file.build().lowerBounds() == null || dice.percent(30)) {
      file.withReferencedDataFile(target.path());
    }
    return new Delete(file.build(), positions, List.of(), List.of(), 0);
  }

  /** Deletes from any of the files in one partition. */
  Delete positionsNear(Data target, List<Data> live) {
    List<Data> neighbours =
        live.stream()
            .filter(other -> other.file().specId() == target.file().specId())
            .filter(other -> other.file().partition().equals(target.file().partition()))
            .toList();
    Map<String, Set<Integer>> positions = new TreeMap<>();
    dice.some(neighbours, 3).forEach(file -> positions.put(file.path(), somePositions(file)));
    DeleteFile file = positionFile(target, positions, dice.percent(50)).build();
    return new Delete(file, positions, List.of(), List.of(), 0);
  }

  /** One deletion vector for each file, all in one Puffin file. Each takes over earlier deletes. */
  List<Delete> vectors(List<Data> targets, Contents contents) {
    String puffin = path("puffin");
    List<Delete> vectors = new ArrayList<>();
    for (Data target : targets) {
      Set<Integer> gone = somePositions(target);
      contents
          .deletes()
          .forEach(old -> gone.addAll(old.positions().getOrDefault(target.path(), Set.of())));
      DeleteFile file =
          deleteFile(table.specs().get(target.file().specId()), target)
              .ofPositionDeletes()
              .withPath(puffin)
              .withFileSizeInBytes(4096)
              .withRecordCount(gone.size())
              .withReferencedDataFile(target.path())
              .withContentOffset(4 + 50L * vectors.size())
              .withContentSizeInBytes(dice.oneOf(42, 44))
              .build();
      vectors.add(new Delete(file, Map.of(target.path(), gone), List.of(), List.of(), 0));
    }
    return vectors;
  }

  /** Deletes by key, in the target's partition or, given an unpartitioned spec, everywhere. */
  Delete keysLike(Data target, PartitionSpec spec) {
    List<Column> columns = dice.some(Column.valuedOf(table.schema()), 2);
    List<Row> keys = new ArrayList<>(dice.some(target.rows(), 2));
    if (dice.percent(40)) {
      keys.subList(0, dice.between(0, keys.size())).clear();
      keys.add(Row.random(dice, table.schema(), dice.between(-30, 30), 25));
    }
    FileMetadata.Builder file =
        deleteFile(spec, target)
            .ofEqualityDeletes(columns.stream().mapToInt(Column::id).toArray())
            .withPath(path(dice.oneOf("parquet", "avro")))
            .withMetrics(RowMetrics.of(dice, detail(), columns, keys));
    if (dice.percent(30)) {
      file.withSortOrder(table.sortOrder()).withSplitOffsets(List.of(4L));
    }
    return new Delete(file.build(), Map.of(), columns, keys, 0);
  }

  private Data data(List<Row> rows, Detail detail) {
    PartitionSpec spec = table.spec();
    List<Row> kept = dice.percent(3) ? List.of() : rows;
    long size = dice.percent(10) ? 5_000_000_000L : dice.between(1000, 9000);
    DataFiles.Builder file =
        DataFiles.builder(spec)
            .withPath(path(dice.oneOf("parquet", "parquet", "orc", "avro")))
            .withFileSizeInBytes(size)
            .withMetrics(RowMetrics.of(dice, detail, Column.allOf(table.schema()), kept));
    if (spec.isPartitioned()) {
      file.withPartition(partitionOf(spec, rows.get(0)));
    }
    if (dice.percent(50)) {
      file.withSplitOffsets(dice.oneOf(List.of(4L), List.of(4L, 300L, size - 1)));
    }
    if (dice.percent(30)) {
      file.withSortOrderId(table.sortOrder().orderId());
    }
    if (dice.percent(10)) {
      file.withEncryptionKeyMetadata(keyMetadata());
    }
    return new Data(file.build(), kept, 0);
  }

  private List<Row> rowsOfOnePartition(int place, int awkwardPercent) {
    Schema schema = table.schema();
    Row first = Row.random(dice, schema, place, awkwardPercent);
    List<Row> rows = new ArrayList<>(List.of(first));
    for (int more = dice.oneOf(0, 1, 2, 3); more > 0; more--) {
      Row row = Row.random(dice, schema, place, awkwardPercent);
      for (PartitionField field : table.spec().fields()) {
        if (!Objects.equals(valueOf(field, row), valueOf(field, first))) {
          row.copy(topLevelField(field.sourceId()), first);
        }
      }
      rows.add(row);
    }
    return rows;
  }

  private NestedField topLevelField(int id) {
    Integer parent = TypeUtil.indexParents(table.schema().asStruct()).get(id);
    return parent == null ? table.schema().findField(id) : topLevelField(parent);
  }

  private StructLike partitionOf(PartitionSpec spec, Row row) {
    GenericRecord partition = GenericRecord.create(spec.partitionType());
    for (int pos = 0; pos < spec.fields().size(); pos++) {
      partition.set(pos, valueOf(spec.fields().get(pos), row));
    }
    return partition;
  }

  private Object valueOf(PartitionField field, Row row) {
    if (field.transform().isVoid()) {
      return null;
    }
    Type source = table.schema().findType(field.sourceId());
    return RandomTransforms.apply(field.transform(), source, row.get(field.sourceId(), source));
  }

  private FileMetadata.Builder positionFile(
      Data target, Map<String, Set<Integer>> positions, boolean withBounds) {
    NestedField path = MetadataColumns.DELETE_FILE_PATH;
    List<Row> rows = new ArrayList<>();
    positions.forEach(
        (file, gone) -> gone.forEach(pos -> rows.add(new Row(Map.of(path.fieldId(), file)))));
    List<Column> columns = List.of(new Column(path.fieldId(), path.name(), path.type()));
    return deleteFile(table.specs().get(target.file().specId()), target)
        .ofPositionDeletes()
        .withPath(path(dice.oneOf("parquet", "orc")))
        .withMetrics(RowMetrics.of(dice, withBounds ? Detail.FULL : Detail.NONE, columns, rows));
  }

  private FileMetadata.Builder deleteFile(PartitionSpec spec, Data target) {
    GenericRecord partition = GenericRecord.create(spec.partitionType());
    for (int pos = 0; spec.isPartitioned() && pos < partition.size(); pos++) {
      Type type = spec.partitionType().fields().get(pos).type();
      partition.set(pos, Values.promoted(target.file().partition().get(pos, Object.class), type));
    }
    FileMetadata.Builder file =
        FileMetadata.deleteFileBuilder(spec)
            .withPartition(partition)
            .withFileSizeInBytes(dice.between(100, 900));
    return dice.percent(10) ? file.withEncryptionKeyMetadata(keyMetadata()) : file;
  }

  private Set<Integer> somePositions(Data file) {
    return new TreeSet<>(dice.some(IntStream.range(0, file.rows().size()).boxed().toList(), 2));
  }

  private Detail detail() {
    return dice.percent(45) ? Detail.FULL : dice.oneOf(Detail.values());
  }

  private ByteBuffer keyMetadata() {
    return ByteBuffer.allocate(Long.BYTES).putLong(0, dice.anyLong());
  }

  private String path(String extension) {
    return "%s/%s/%04d.%s".formatted(table.location(), dice.pick(FOLDERS), made++, extension);
  }
}
