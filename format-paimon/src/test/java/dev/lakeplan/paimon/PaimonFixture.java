package dev.lakeplan.paimon;

import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.local.LocalFileIOProvider;
import dev.lakeplan.format.TableAddress;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.options.Options;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowKind;

/**
 * A table that Paimon itself writes and reads, through its own storage classes. Unless a schema is
 * given, it has {@code day INT} (the partition), {@code id BIGINT} and {@code name STRING}.
 */
final class PaimonFixture {
  static final FileIO STORAGE = new LocalFileIOProvider().create(Map.of());
  private static final Identifier NAME = Identifier.create("db", "t");

  final Catalog catalog;
  final Path folder;
  private final Path warehouse;

  PaimonFixture(Path warehouse, Schema schema) throws Exception {
    this.warehouse = warehouse;
    this.folder = warehouse.resolve("db.db/t");
    catalog =
        CatalogFactory.createCatalog(
            CatalogContext.create(
                Options.fromMap(
                    Map.of("warehouse", warehouse.toString(), "cache-enabled", "false"))));
    catalog.createDatabase("db", true);
    catalog.createTable(NAME, schema, false);
  }

  /** Options are given as {@code key=value}. */
  static PaimonFixture append(Path warehouse, String... options) throws Exception {
    return new PaimonFixture(warehouse, schema(options).build());
  }

  static PaimonFixture keyed(Path warehouse, String... options) throws Exception {
    return new PaimonFixture(warehouse, schema(options).primaryKey("day", "id").build());
  }

  static Schema.Builder schema(String... options) {
    Schema.Builder schema =
        Schema.newBuilder()
            .column("day", DataTypes.INT())
            .column("id", DataTypes.BIGINT())
            .column("name", DataTypes.STRING())
            .partitionKeys("day");
    Arrays.stream(options)
        .map(option -> option.split("=", 2))
        .forEach(option -> schema.option(option[0], option[1]));
    return schema;
  }

  static InternalRow row(Integer day, long id, String name) {
    return GenericRow.of(day, id, BinaryString.fromString(name));
  }

  static InternalRow deletion(int day, long id) {
    return GenericRow.ofKind(RowKind.DELETE, day, id, null);
  }

  /** As Paimon sees it. */
  FileStoreTable table() throws Exception {
    return (FileStoreTable) catalog.getTable(NAME);
  }

  /** As Lakeplan sees it. */
  PaimonTable open() {
    return new PaimonTable(TableAddress.of(STORAGE, Location.of(folder)));
  }

  void write(InternalRow... rows) throws Exception {
    write(List.of(rows));
  }

  void write(List<InternalRow> rows) throws Exception {
    BatchWriteBuilder builder = table().newBatchWriteBuilder();
    try (IOManager spills = IOManager.create(warehouse.resolve("spill").toString());
        BatchTableWrite write = builder.newWrite();
        BatchTableCommit commit = builder.newCommit()) {
      write.withIOManager(spills);
      for (InternalRow row : rows) {
        write.write(row);
      }
      commit.commit(write.prepareCommit());
    }
  }

  /** The rows as {@code day/id/name}, sorted. */
  List<String> rows() throws Exception {
    return rowsOf(table());
  }

  static List<String> rowsOf(FileStoreTable table) throws IOException {
    ReadBuilder read = table.newReadBuilder();
    List<String> rows = new ArrayList<>();
    try (RecordReader<InternalRow> reader = read.newRead().createReader(read.newScan().plan())) {
      reader.forEachRemaining(
          row ->
              rows.add(
                  (row.isNullAt(0) ? null : row.getInt(0))
                      + "/"
                      + row.getLong(1)
                      + "/"
                      + (row.isNullAt(2) ? null : row.getString(2))));
    }
    Collections.sort(rows);
    return rows;
  }
}
