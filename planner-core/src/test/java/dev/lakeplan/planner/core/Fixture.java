package dev.lakeplan.planner.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.planner.PlanTask;
import dev.lakeplan.planner.ScanPlan;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;

/** A table on local disk with made-up data files, and a count of how often each file is opened. */
final class Fixture implements AutoCloseable {
  static final ObjectMapper JSON = new ObjectMapper();
  static final Schema SCHEMA =
      new Schema(
          Types.NestedField.optional(1, "id", Types.LongType.get()),
          Types.NestedField.optional(2, "region", Types.StringType.get()),
          Types.NestedField.optional(3, "amount", Types.DoubleType.get()));

  final Table table;
  final Map<String, AtomicInteger> opened = new ConcurrentHashMap<>();
  private final Warehouse warehouse;
  private long nextId;

  /** A table that is partitioned by region. */
  Fixture(Path folder, int formatVersion) {
    this(
        folder, formatVersion, SCHEMA, PartitionSpec.builderFor(SCHEMA).identity("region").build());
  }

  Fixture(Path folder, int formatVersion, Schema schema, PartitionSpec spec) {
    warehouse = Warehouse.open(folder.resolve("warehouse-" + UUID.randomUUID()));
    warehouse.namespaces().createNamespace(Namespace.of("db"));
    table =
        warehouse
            .tables()
            .createTable(
                TableIdentifier.of("db", "t"),
                schema,
                spec,
                Map.of("format-version", "" + formatVersion));
  }

  /** The table as it is now, with reads counted in {@link #opened}. */
  Table counted() {
    FileIO io = table.io();
    FileIO counting =
        new FileIO() {
          @Override
          public InputFile newInputFile(String path) {
            opened.computeIfAbsent(path, key -> new AtomicInteger()).incrementAndGet();
            return io.newInputFile(path);
          }

          @Override
          public OutputFile newOutputFile(String path) {
            throw new AssertionError("Planning wrote " + path);
          }

          @Override
          public void deleteFile(String path) {
            throw new AssertionError("Planning deleted " + path);
          }
        };
    return new BaseTable(
        new StaticTableOperations(((BaseTable) table).operations().current(), counting),
        table.name());
  }

  int manifestReads() {
    return opened.entrySet().stream()
        .filter(each -> !each.getKey().contains("/snap-"))
        .mapToInt(each -> each.getValue().get())
        .sum();
  }

  /** A file of 10 rows and 100 bytes. The nth file holds the ids from 10n to 10n + 9. */
  DataFile file(String region) {
    long first = 10 * nextId++;
    return DataFiles.builder(table.spec())
        .withPath(table.location() + "/data/" + first / 10 + ".parquet")
        .withPartitionPath("region=" + region)
        .withFileSizeInBytes(100)
        .withMetrics(
            new Metrics(
                10L,
                null,
                Map.of(1, 10L),
                Map.of(1, 0L),
                null,
                Map.of(1, bound(first)),
                Map.of(1, bound(first + 9))))
        .build();
  }

  private static ByteBuffer bound(long id) {
    return Conversions.toByteBuffer(Types.LongType.get(), id);
  }

  /** Commits one manifest, whose files take the regions in turn. */
  List<DataFile> append(int files, String... regions) {
    List<DataFile> added =
        IntStream.range(0, files).mapToObj(i -> file(regions[i % regions.length])).toList();
    AppendFiles append = table.newFastAppend();
    added.forEach(append::appendFile);
    append.commit();
    return added;
  }

  /** Commits a position delete file for all of a region. */
  void deleteIn(String region) {
    table
        .newRowDelta()
        .addDeletes(
            FileMetadata.deleteFileBuilder(table.spec())
                .ofPositionDeletes()
                .withPath(table.location() + "/data/deletes-" + UUID.randomUUID() + ".parquet")
                .withPartitionPath("region=" + region)
                .withFileSizeInBytes(10)
                .withRecordCount(1)
                .build())
        .commit();
  }

  List<String> manifests() {
    return table.currentSnapshot().dataManifests(table.io()).stream()
        .map(ManifestFile::path)
        .toList();
  }

  static Path pathOf(String location) {
    return Path.of(Location.of(location).path());
  }

  /** The numbers of the tasks' files, in order. */
  static List<Integer> numbers(Iterable<FileScanTask> tasks) {
    List<Integer> numbers = new ArrayList<>();
    tasks.forEach(
        task ->
            numbers.add(
                Integer.valueOf(task.file().location().replaceAll(".*/(\\d+)\\.parquet", "$1"))));
    return numbers;
  }

  static JsonNode json(ScanPlan plan) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    plan.writeJson(out);
    return JSON.readTree(out.toByteArray());
  }

  static JsonNode decoded(PlanTask task) throws IOException {
    return JSON.readTree(Base64.getUrlDecoder().decode(task.token()));
  }

  /** JSON, written with single quotes. */
  static byte[] body(String json) {
    return json.replace('\'', '"').getBytes(UTF_8);
  }

  @Override
  public void close() {
    warehouse.close();
  }
}
