package dev.lakeplan.manifestsort;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeplan.fileio.Location;
import dev.lakeplan.iceberg.Warehouse;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.StreamSupport;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;

/** A table on disk, partitioned by day and by a bucket of user. */
record Events(Table table) {
  static final int BUCKETS = 8;
  static final Schema SCHEMA =
      new Schema(
          Types.NestedField.required(1, "id", Types.LongType.get()),
          Types.NestedField.optional(2, "day", Types.IntegerType.get()),
          Types.NestedField.optional(3, "user", Types.LongType.get()));

  private static final AtomicLong IDS = new AtomicLong();

  static Events create(Warehouse warehouse, int version, long targetBytes) {
    warehouse.namespaces().createNamespace(Namespace.of("db"));
    return new Events(
        warehouse
            .tables()
            .buildTable(TableIdentifier.of("db", "events"), SCHEMA)
            .withPartitionSpec(
                PartitionSpec.builderFor(SCHEMA).identity("day").bucket("user", BUCKETS).build())
            .withProperty(TableProperties.FORMAT_VERSION, Integer.toString(version))
            .withProperty(TableProperties.MANIFEST_TARGET_SIZE_BYTES, Long.toString(targetBytes))
            .withProperty(TableProperties.COMMIT_MIN_RETRY_WAIT_MS, "1")
            .create());
  }

  Events set(String property, String value) {
    table.updateProperties().set(property, value).commit();
    return this;
  }

  /** Commits one manifest, with so many entries in random buckets of random days in a range. */
  void append(Random random, int files, int firstDay, int days) {
    AppendFiles append = table.newFastAppend();
    for (int i = 0; i < files; i++) {
      Map<Integer, ByteBuffer> bound =
          Map.of(
              1, Conversions.toByteBuffer(Types.LongType.get(), (long) random.nextInt(1_000_000)));
      append.appendFile(
          DataFiles.builder(table.spec())
              .withPath(
                  table.location()
                      + "/data/"
                      + new UUID(random.nextLong(), IDS.incrementAndGet())
                      + Long.toHexString(random.nextLong())
                      + ".parquet")
              .withPartitionValues(
                  List.of("" + (firstDay + random.nextInt(days)), "" + random.nextInt(BUCKETS)))
              .withFileSizeInBytes(100)
              .withMetrics(
                  new Metrics(1L + random.nextInt(9), null, null, null, null, bound, bound))
              .build());
    }
    append.commit();
  }

  /** Commits a real file with one row. */
  void insert(int day, long user) throws IOException {
    Record row =
        GenericRecord.create(table.schema()).copy("id", IDS.incrementAndGet(), "user", user);
    if (table.schema().findField("day") != null) {
      row.setField("day", day);
    }
    PartitionKey partition = new PartitionKey(table.spec(), table.schema());
    partition.partition(row);
    DataWriter<Record> writer =
        Avro.writeData(
                table
                    .io()
                    .newOutputFile(
                        table.locationProvider().newDataLocation(UUID.randomUUID() + ".avro")))
            .forTable(table)
            .withPartition(partition)
            .createWriterFunc(org.apache.iceberg.data.avro.DataWriter::create)
            .build();
    try (writer) {
      writer.write(row);
    }
    table.newFastAppend().appendFile(writer.toDataFile()).commit();
  }

  List<String> rows(Expression filter) throws IOException {
    table.refresh();
    try (CloseableIterable<Record> rows = IcebergGenerics.read(table).where(filter).build()) {
      return StreamSupport.stream(rows.spliterator(), false)
          .map(Record::toString)
          .sorted()
          .toList();
    }
  }

  List<ManifestFile> manifests() {
    table.refresh();
    return table.currentSnapshot().allManifests(table.io());
  }

  /** Each file's first row id and sequence number, by its path. */
  Map<String, String> files() {
    Map<String, String> files = new TreeMap<>();
    for (ManifestFile manifest : manifests()) {
      ManifestFiles.read(manifest, table.io(), table.specs())
          .forEach(
              file ->
                  assertThat(
                          files.put(
                              file.location(), file.firstRowId() + "/" + file.dataSequenceNumber()))
                      .isNull());
    }
    return files;
  }

  Set<String> metadataFiles() {
    return Set.of(new File(Location.of(table.location()).path(), "metadata").list());
  }
}
