package dev.lakeplan.compaction;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeplan.batch.Progress;
import dev.lakeplan.batch.ThreadRunner;
import dev.lakeplan.batch.Workspace;
import dev.lakeplan.compaction.iceberg.IcebergCompaction;
import dev.lakeplan.compaction.spi.CompactableTable;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.iceberg.internal.catalog.ForwardingOperations;
import dev.lakeplan.planner.ScanPlanner;
import dev.lakeplan.planner.ShardPruner;
import dev.lakeplan.planner.core.ColumnarPlanner;
import dev.lakeplan.planner.core.PlannerConfig;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.variants.Variant;

/** A warehouse with one table, which Lakeplan compacts and Iceberg reads. */
final class Lake implements AutoCloseable {
  private static final TableIdentifier NAME = TableIdentifier.of("db", "t");

  final Table table;
  private final Path folder;
  private final Warehouse warehouse;
  final ScanPlanner planner = new ColumnarPlanner(PlannerConfig.defaults());

  Lake(Path folder, int version, Schema schema) {
    this.folder = folder;
    warehouse = Warehouse.open(folder);
    warehouse.namespaces().createNamespace(NAME.namespace());
    table =
        warehouse
            .tables()
            .buildTable(NAME, schema)
            .withProperty(TableProperties.FORMAT_VERSION, "" + version)
            .create();
  }

  Table anotherHandle() {
    return warehouse.tables().loadTable(NAME);
  }

  CompactableTable compactable(Table handle) {
    return new IcebergCompaction(planner, ShardPruner.NONE).of(handle);
  }

  CompactReport compact(CompactRequest request) {
    return compact(request, () -> {});
  }

  /** Runs a rival just before each attempt to commit. The memory is so small that sorts spill. */
  CompactReport compact(CompactRequest request, Runnable rival) {
    TableOperations raced =
        new ForwardingOperations(((BaseTable) anotherHandle()).operations()) {
          @Override
          public void commit(TableMetadata base, TableMetadata next) {
            rival.run();
            super.commit(base, next);
          }
        };
    try {
      return Compactor.run(
          compactable(new BaseTable(raced, table.name())),
          request,
          new ThreadRunner(new Workspace(folder.resolve("spill"), 200_000)),
          Progress.NONE);
    } finally {
      table.refresh();
    }
  }

  /** Asserts that a snapshot has the rows and the lineage of its parent, and true totals. */
  void assertChangesNoRow(long snapshotId) {
    Snapshot snapshot = table.snapshot(snapshotId);
    assertThat(rowsAt(snapshotId)).isEqualTo(rowsAt(snapshot.parentId()));
    assertThat(snapshot.summary())
        .containsEntry("total-data-files", liveFiles(snapshot.dataManifests(table.io())))
        .containsEntry("total-delete-files", liveFiles(snapshot.deleteManifests(table.io())));
  }

  private static String liveFiles(List<ManifestFile> manifests) {
    return ""
        + manifests.stream()
            .mapToInt(each -> each.addedFilesCount() + each.existingFilesCount())
            .sum();
  }

  private List<String> rowsAt(long snapshotId) {
    Schema schema =
        TableUtil.supportsRowLineage(table)
            ? MetadataColumns.schemaWithRowLineage(table.schema())
            : table.schema();
    try (CloseableIterable<Record> rows =
        IcebergGenerics.read(table).useSnapshot(snapshotId).project(schema).build()) {
      return StreamSupport.stream(rows.spliterator(), false)
          .map(row -> text(IntStream.range(0, schema.columns().size()).mapToObj(row::get).toList()))
          .sorted()
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** All rows of one file, in its order. */
  List<Record> rowsOf(DataFile file) throws IOException {
    try (CloseableIterable<Record> rows =
        FormatModelRegistry.readBuilder(
                FileFormat.PARQUET, Record.class, table.io().newInputFile(file))
            .project(table.schema())
            .build()) {
      return StreamSupport.stream(rows.spliterator(), false).toList();
    }
  }

  List<DataFile> files() {
    return TableWriter.tasksOf(table).stream().map(FileScanTask::file).toList();
  }

  /** The files that compactions have written and that no snapshot refers to. */
  List<String> orphans() throws IOException {
    Set<String> used = new HashSet<>();
    for (Snapshot snapshot : table.snapshots()) {
      SnapshotChanges changes = SnapshotChanges.builderFor(table).snapshot(snapshot).build();
      changes.addedDataFiles().forEach(file -> used.add(Location.of(file.location()).name()));
      changes.addedDeleteFiles().forEach(file -> used.add(Location.of(file.location()).name()));
      snapshot.allManifests(table.io()).forEach(file -> used.add(Location.of(file.path()).name()));
      used.add(Location.of(snapshot.manifestListLocation()).name());
    }
    try (Stream<Path> files = Files.walk(folder)) {
      return files
          .map(file -> file.getFileName().toString())
          .filter(
              name -> name.matches("compacted\\..*|snap-.*|.*-m0\\.avro") && !used.contains(name))
          .toList();
    }
  }

  private static String text(Object value) {
    if (value instanceof Record row) {
      return text(IntStream.range(0, row.size()).mapToObj(row::get).toList());
    } else if (value instanceof List<?> items) {
      return items.stream().map(Lake::text).toList().toString();
    } else if (value instanceof Map<?, ?> pairs) {
      return pairs.entrySet().stream()
          .map(pair -> pair.getKey() + "=" + text(pair.getValue()))
          .sorted()
          .toList()
          .toString();
    } else if (value instanceof ByteBuffer bytes) {
      return text(ByteBuffers.toByteArray(bytes));
    } else if (value instanceof Variant variant) {
      return String.valueOf(variant.value().asPrimitive().get());
    }
    return value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : String.valueOf(value);
  }

  @Override
  public void close() {
    planner.close();
    warehouse.close();
  }
}
