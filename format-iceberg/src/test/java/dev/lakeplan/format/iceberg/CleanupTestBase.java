package dev.lakeplan.format.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.Mockito.mock;

import dev.lakeplan.batch.Progress;
import dev.lakeplan.batch.ThreadRunner;
import dev.lakeplan.batch.Workspace;
import dev.lakeplan.cleanup.CleanReport;
import dev.lakeplan.cleanup.CleanRequest;
import dev.lakeplan.cleanup.CleanableTable;
import dev.lakeplan.cleanup.ExpireReport;
import dev.lakeplan.cleanup.ExpireRequest;
import dev.lakeplan.cleanup.UnsafeDeletionException;
import dev.lakeplan.cleanup.iceberg.IcebergCleanup;
import dev.lakeplan.cleanup.iceberg.Surroundings;
import dev.lakeplan.compaction.CompactReport;
import dev.lakeplan.compaction.CompactRequest;
import dev.lakeplan.compaction.Compactor;
import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.local.LocalFileIOProvider;
import dev.lakeplan.format.FormatTable;
import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.iceberg.WarehouseConfig;
import dev.lakeplan.iceberg.internal.catalog.ForwardingOperations;
import dev.lakeplan.planner.ScanPlanner;
import dev.lakeplan.planner.core.ColumnarPlanner;
import dev.lakeplan.planner.core.PlannerConfig;
import dev.lakeplan.shards.ShardSchemes;
import dev.lakeplan.shards.iceberg.ShardedFiles;
import dev.lakeplan.testing.UpsertedTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A warehouse with the table db.t, on storage into which a test can inject faults. */
abstract class CleanupTestBase {
  static final ExpireRequest ALL_OLD = ExpireRequest.defaults().withOlderThan(Duration.ZERO);
  static final CleanRequest ANY_AGE = CleanRequest.defaults().withOlderThan(Duration.ZERO, true);
  static final FileIO LOCAL = new LocalFileIOProvider().create(Map.of());

  final FileIO storage = mock(FileIO.class, delegatesTo(LOCAL));
  final ScanPlanner planner = new ColumnarPlanner(PlannerConfig.defaults());
  final IcebergFormat iceberg = new IcebergFormat(planner, new ShardedFiles(new ShardSchemes()));
  Path folder;
  Warehouse warehouse;
  UpsertedTable table;

  @BeforeEach
  final void createTable(@TempDir Path temporary) {
    folder = temporary;
    warehouse = new Warehouse(WarehouseConfig.at(folder.toString()), storage);
    table = UpsertedTable.create(warehouse.tables(), "db.t");
  }

  @AfterEach
  final void closeWarehouse() {
    planner.close();
    warehouse.close();
  }

  final FormatTable open() {
    return iceberg.open(warehouse, "db.t");
  }

  final ExpireReport expire(ExpireRequest request) {
    return open().cleanup().expire(request, Workspace.defaults(), Progress.NONE);
  }

  final CleanReport clean(CleanRequest request) {
    return open().cleanup().clean(request, Workspace.defaults(), Progress.NONE);
  }

  final CompactReport compact() {
    CompactReport report =
        Compactor.run(
            open().dataFiles(),
            CompactRequest.defaults().withParallelism(1),
            new ThreadRunner(Workspace.defaults()),
            Progress.NONE);
    table.table().refresh();
    return report;
  }

  final long current() {
    table.table().refresh();
    return table.table().currentSnapshot().snapshotId();
  }

  /** Makes a file of some age at a path within the table's folder. */
  final Path stray(String path, Duration age) throws IOException {
    Path file = folder.resolve("db/t").resolve(path);
    Files.createDirectories(file.getParent());
    Files.writeString(file, "stray");
    return Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(age)));
  }

  final Path oldStray(String path) throws IOException {
    return stray(path, Duration.ofDays(4));
  }

  static Path pathOf(String location) {
    return Path.of(Location.of(location).path());
  }

  final void assertOnlyLiveFilesAreStored() {
    assertThat(table.storedFiles(LOCAL)).isEqualTo(table.liveFiles());
  }

  /** Asserts that a deletion is refused, and that no file has changed. */
  final void assertRefused(Runnable deletion, String... reason) {
    Set<Location> before = table.storedFiles(LOCAL);
    assertThatThrownBy(deletion::run)
        .isInstanceOf(UnsafeDeletionException.class)
        .hasMessageContainingAll(reason);
    assertThat(table.storedFiles(LOCAL)).isEqualTo(before);
  }

  /** The table, whose commits pass through a test's own code. */
  final CleanableTable committingBy(Consumer<Runnable> commit) {
    return IcebergCleanup.of(
        () ->
            new BaseTable(
                new ForwardingOperations(
                    ((BaseTable) warehouse.tables().loadTable(TableIdentifier.of("db", "t")))
                        .operations()) {
                  @Override
                  public void commit(TableMetadata base, TableMetadata next) {
                    commit.accept(() -> super.commit(base, next));
                  }
                },
                "db.t"),
        LOCAL,
        Surroundings.NONE);
  }
}
