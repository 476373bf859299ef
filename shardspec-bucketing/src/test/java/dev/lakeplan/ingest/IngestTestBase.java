package dev.lakeplan.ingest;

import dev.lakeplan.batch.Progress;
import dev.lakeplan.batch.Workspace;
import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.RoutingFileIO;
import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.planner.ScanPlanner;
import dev.lakeplan.planner.ScanRequest;
import dev.lakeplan.planner.core.ColumnarPlanner;
import dev.lakeplan.planner.core.PlannerConfig;
import dev.lakeplan.shards.ShardSchemes;
import dev.lakeplan.shards.iceberg.ShardedFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

abstract class IngestTestBase {
  static final TableIdentifier NAME = TableIdentifier.of("db", "t");

  final FileIO storage = RoutingFileIO.load(Map.of());
  final ShardedFiles shards = new ShardedFiles(new ShardSchemes());
  final ScanPlanner planner =
      new ColumnarPlanner(PlannerConfig.defaults().withShardPruner(shards).withBatchSize(5));
  @TempDir Path folder;
  Warehouse warehouse;
  Ingestor ingestor;

  @BeforeEach
  final void open() {
    warehouse = Warehouse.open(folder.resolve("warehouse"));
    ingestor =
        new Ingestor(
            warehouse.tables(),
            storage,
            new ShardSchemes(),
            new Workspace(folder.resolve("spill"), 400_000));
  }

  @AfterEach
  final void close() {
    planner.close();
    warehouse.close();
  }

  final Location csv(String header, Stream<String> rows) throws IOException {
    return Location.of(
        Files.write(
            Files.createTempFile(folder, "input", ".csv"),
            Stream.concat(Stream.of(header), rows).toList()));
  }

  final IngestReport load(IngestRequest request) {
    return ingestor.run(request, Progress.NONE);
  }

  static List<Record> rows(Table table) throws IOException {
    try (CloseableIterable<Record> rows = IcebergGenerics.read(table).build()) {
      return StreamSupport.stream(rows.spliterator(), false).toList();
    }
  }

  final List<String> planned(Table table, ScanRequest request) {
    return StreamSupport.stream(planner.plan(table, request).tasks().spliterator(), false)
        .map(task -> task.file().location())
        .toList();
  }
}
