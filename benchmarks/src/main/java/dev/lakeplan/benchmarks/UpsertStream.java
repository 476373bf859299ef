package dev.lakeplan.benchmarks;

import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.iceberg.internal.DerivedFiles;
import dev.lakeplan.iceberg.internal.catalog.Namespaces;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.PropertyUtil;

/** A table of a fixed set of keys, which Iceberg's own writers upsert as a streaming job would. */
record UpsertStream(Table table, SplittableRandom random) {
  static final int PARTITIONS = 2;
  private static final Schema SCHEMA =
      new Schema(
          Types.NestedField.required(1, "id", Types.LongType.get()),
          Types.NestedField.required(2, "part", Types.IntegerType.get()),
          Types.NestedField.required(3, "amount", Types.LongType.get()),
          Types.NestedField.required(4, "note", Types.StringType.get()));

  /** Creates the table anew. */
  static UpsertStream create(Warehouse warehouse, String name, Map<String, String> properties) {
    TableIdentifier table = TableIdentifier.parse(name);
    Namespaces.ensure(warehouse.tables(), table.namespace());
    warehouse.tables().dropTable(table, true);
    return new UpsertStream(
        warehouse
            .tables()
            .createTable(
                table,
                SCHEMA,
                PartitionSpec.builderFor(SCHEMA).identity("part").build(),
                properties),
        new SplittableRandom(name.hashCode()));
  }

  /** Writes a file with a row for each key. */
  DataFile write(int part, long[] keys) {
    DataWriter<Record> writer =
        new GenericFileWriterFactory.Builder(table)
            .build()
            .newDataWriter(newFile(part), table.spec(), partition(part));
    for (long key : keys) {
      writer.write(
          GenericRecord.create(SCHEMA)
              .copy(
                  Map.of(
                      "id",
                      key,
                      "part",
                      part,
                      "amount",
                      random.nextLong(100_000),
                      "note",
                      Long.toHexString(random.nextLong()))));
    }
    Uncheck.run(writer::close);
    return writer.toDataFile();
  }

  /** Replaces some of the first so many keys of a random partition. */
  void upsert(int rows, int keysPerPartition) {
    int part = random.nextInt(PARTITIONS);
    long[] keys = random.longs(0, keysPerPartition).distinct().limit(rows).toArray();
    Schema key = SCHEMA.select("id");
    EqualityDeleteWriter<Record> deletes =
        new GenericFileWriterFactory.Builder(table)
            .equalityFieldIds(new int[] {1})
            .equalityDeleteRowSchema(key)
            .build()
            .newEqualityDeleteWriter(newFile(part), table.spec(), partition(part));
    LongStream.of(keys).forEach(id -> deletes.write(GenericRecord.create(key).copy("id", id)));
    Uncheck.run(deletes::close);
    table.newRowDelta().addRows(write(part, keys)).addDeletes(deletes.toDeleteFile()).commit();
  }

  private StructLike partition(int part) {
    return GenericRecord.create(table.spec().partitionType()).copy("part", part);
  }

  private EncryptedOutputFile newFile(int part) {
    return OutputFileFactory.builderFor(table, 0, 0)
        .format(FileFormat.PARQUET)
        .build()
        .newOutputFile(table.spec(), partition(part));
  }

  /** A total of the current snapshot's summary, such as {@code data-files}. */
  long total(String name) {
    table.refresh();
    return PropertyUtil.propertyAsLong(table.currentSnapshot().summary(), "total-" + name, 0);
  }

  long storedBytes() {
    return DerivedFiles.list(table.io(), table.location()).stream().mapToLong(FileInfo::size).sum();
  }
}
