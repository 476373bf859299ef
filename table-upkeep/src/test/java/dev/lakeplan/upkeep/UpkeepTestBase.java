package dev.lakeplan.upkeep;

import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.Mockito.mock;

import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.local.LocalFileIOProvider;
import dev.lakeplan.format.FormatTable;
import dev.lakeplan.format.iceberg.IcebergFormat;
import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.iceberg.WarehouseConfig;
import dev.lakeplan.planner.ScanPlanner;
import dev.lakeplan.planner.core.ColumnarPlanner;
import dev.lakeplan.planner.core.PlannerConfig;
import dev.lakeplan.shards.ShardSchemes;
import dev.lakeplan.shards.iceberg.ShardedFiles;
import dev.lakeplan.testing.UpsertedTable;
import dev.lakeplan.valueindex.ValueIndex;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A warehouse on storage that a test can watch, or break. */
abstract class UpkeepTestBase {
  final FileIO local = new LocalFileIOProvider().create(Map.of());
  final FileIO storage = mock(FileIO.class, delegatesTo(local));
  final ScanPlanner planner =
      new ColumnarPlanner(PlannerConfig.defaults().withStage(ValueIndex.stage()));
  private final IcebergFormat iceberg =
      new IcebergFormat(planner, new ShardedFiles(new ShardSchemes()));
  Warehouse warehouse;

  @BeforeEach
  final void openWarehouse(@TempDir Path folder) {
    warehouse = new Warehouse(WarehouseConfig.at(folder.toString()), storage);
  }

  @AfterEach
  final void closeWarehouse() {
    planner.close();
    warehouse.close();
  }

  final UpsertedTable create(String name, String... properties) {
    return UpsertedTable.create(warehouse.tables(), name, properties);
  }

  final FormatTable open(String name) {
    return iceberg.open(warehouse, TableIdentifier.parse(name));
  }

  /** Removes the current manifest list, and returns what puts it back. */
  static Callable<Path> damage(UpsertedTable table) throws IOException {
    Path list = Path.of(Location.of(table.table().currentSnapshot().manifestListLocation()).path());
    Path away = Files.move(list, list.resolveSibling(".away"));
    return () -> Files.move(away, list);
  }
}
