package dev.lakeplan.distribution.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lakeplan.iceberg.internal.catalog.Namespaces;
import dev.lakeplan.iceberg.internal.manifest.ManifestDecoder;
import dev.lakeplan.iceberg.internal.manifest.MetadataBytes;
import dev.lakeplan.iceberg.internal.metadata.MetadataReader;
import dev.lakeplan.planner.Client;
import dev.lakeplan.planner.ScanPlan;
import dev.lakeplan.planner.ScanPlanner;
import dev.lakeplan.planner.core.ColumnarPlanner;
import dev.lakeplan.planner.core.PlannerConfig;
import dev.lakeplan.planner.core.RestRequests;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestWriter;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.metrics.InMemoryMetricsReporter;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.JsonUtil;

/**
 * Plans a small table in memory again and again, each time with an empty index. So no client waits
 * while the code that reads metadata is loaded and compiled. It takes about a second, and touches
 * neither the warehouse nor the index.
 */
final class PlannerWarmUp {
  private static final int ROUNDS = 40;
  private static final int FILES = 200;
  private static final int LISTED = 100;
  private static final int SNAPSHOTS = 250;

  private static final Schema SCHEMA =
      new Schema(
          Types.NestedField.required(1, "id", Types.LongType.get()),
          Types.NestedField.required(2, "at", Types.TimestampType.withZone()),
          Types.NestedField.optional(3, "amount", Types.LongType.get()),
          Types.NestedField.optional(4, "count", Types.LongType.get()));

  private static final String REQUEST =
      """
      {"filter": {"type": "and",
        "left": {"type": "and",
          "left": {"type": "lt", "term": "id", "value": 3000000},
          "right": {"type": "or",
            "left": {"type": "eq", "term": "amount", "value": 1000000},
            "right": {"type": "eq", "term": "count", "value": 2000000}}},
        "right": {"type": "gt-eq", "term": "at", "value": "1970-01-01T00:00:01+00:00"}}}""";

  private PlannerWarmUp() {}

  static void run() {
    try (InMemoryCatalog catalog = new InMemoryCatalog()) {
      catalog.initialize(
          "warm-up",
          Map.of(CatalogProperties.METRICS_REPORTER_IMPL, InMemoryMetricsReporter.class.getName()));
      Table table = createIn(catalog);
      byte[] history = history(table);
      String manifest = table.currentSnapshot().dataManifests(table.io()).get(0).path();
      ManifestDecoder drafts = new ManifestDecoder();
      for (int round = 0; round < ROUNDS; round++) {
        MetadataReader.read(null, new ByteArrayInputStream(history));
        MetadataBytes.decode(
            table.io(), manifest, file -> drafts.decode(file, table.spec(), id -> id == 2));
        plan(table);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void plan(Table table) throws IOException {
    try (ScanPlanner planner = new ColumnarPlanner(PlannerConfig.defaults().withBatchSize(1))) {
      ScanPlan plan =
          planner.plan(
              table, RestRequests.scan(REQUEST.getBytes(UTF_8), table, Client.JAVA).build());
      plan.writeJson(OutputStream.nullOutputStream());
      planner
          .fetch(table, plan.planTasks().get(0), Client.JAVA)
          .writeJson(OutputStream.nullOutputStream());
    }
  }

  /** Makes the table {@code db.t}. Its list repeats one manifest, whose files do not exist. */
  static Table createIn(Catalog catalog) throws IOException {
    Namespaces.ensure(catalog, Namespace.of("db"));
    PartitionSpec spec = PartitionSpec.builderFor(SCHEMA).day("at").build();
    Table table = catalog.createTable(TableIdentifier.of("db", "t"), SCHEMA, spec);
    ManifestWriter<DataFile> manifest =
        ManifestFiles.write(2, spec, table.io().newOutputFile(table.location() + "/m.avro"), null);
    try (manifest) {
      DataFile first =
          DataFiles.builder(spec)
              .withPath("a.parquet")
              .withPartitionPath("at_day=1970-01-01")
              .withFileSizeInBytes(1)
              .withRecordCount(1)
              .build();
      for (int number = 1; number <= FILES; number++) {
        manifest.add(file(DataFiles.builder(spec).withPartition(first.partition()), number));
      }
    }
    AppendFiles append = table.newFastAppend();
    Collections.nCopies(LISTED, manifest.toManifestFile()).forEach(append::appendManifest);
    append.commit();
    return table;
  }

  private static DataFile file(DataFiles.Builder file, long number) {
    Map<Integer, Long> counts = new TreeMap<>();
    Map<Integer, ByteBuffer> bounds = new TreeMap<>();
    for (Types.NestedField column : SCHEMA.columns()) {
      counts.put(column.fieldId(), number * number * column.fieldId());
      bounds.put(column.fieldId(), Conversions.toByteBuffer(column.type(), number * 1_000_000));
    }
    return file.withPath("data/" + new UUID(number, number) + ".parquet")
        .withFileSizeInBytes(number << 20)
        .withSplitOffsets(List.of(4L))
        .withMetrics(new Metrics(number, counts, counts, null, null, bounds, bounds))
        .build();
  }

  /** The table's metadata file, with copies of its snapshot. */
  private static byte[] history(Table table) {
    ObjectNode metadata =
        JsonUtil.parse(
            TableMetadataParser.toJson(((HasTableOperations) table).operations().current()),
            ObjectNode.class::cast);
    ArrayNode snapshots = metadata.withArrayProperty("snapshots");
    for (int id = 1; id < SNAPSHOTS; id++) {
      snapshots.add(snapshots.get(0).<ObjectNode>deepCopy().put("snapshot-id", id));
    }
    return metadata.toString().getBytes(UTF_8);
  }
}
