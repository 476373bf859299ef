package dev.lakeplan.lookahead;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakeplan.fileio.Location;
import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.iceberg.WarehouseConfig;
import dev.lakeplan.lookahead.iceberg.IcebergLogs;
import dev.lakeplan.lookahead.spi.FollowException;
import dev.lakeplan.lookahead.spi.FollowException.Reason;
import dev.lakeplan.planner.Filter;
import dev.lakeplan.planner.ScanPlanner;
import dev.lakeplan.planner.core.ColumnarPlanner;
import dev.lakeplan.planner.core.PlannerConfig;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 1, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class StreamTestBase {
  static final TableIdentifier NAME = TableIdentifier.of("db", "t");
  static final Schema SCHEMA =
      new Schema(Types.NestedField.required(1, "id", Types.IntegerType.get()));
  static final Filter ALL = Filter.of(Expressions.alwaysTrue());
  static final StreamOptions LATEST = StreamOptions.defaults().withLookahead(4, 2);
  static final StreamOptions EARLIEST = LATEST.withStart(Start.At.EARLIEST);

  final FaultyStorage storage = new FaultyStorage();
  final ScanPlanner planner = new ColumnarPlanner(PlannerConfig.defaults());
  final IcebergLogs logs = new IcebergLogs(planner);
  @TempDir Path folder;
  Warehouse writers;
  Warehouse readers;
  Table table;

  @BeforeEach
  final void createTable() {
    writers = Warehouse.open(folder);
    readers = new Warehouse(WarehouseConfig.at(folder.toString()), storage.io);
    writers.namespaces().createNamespace(NAME.namespace());
    table = writers.tables().createTable(NAME, SCHEMA);
  }

  @AfterEach
  final void closeAll() {
    planner.close();
    readers.close();
    writers.close();
  }

  /** A file that is named for the one id that it holds. */
  final DataFile file(int id) {
    return DataFiles.builder(table.spec())
        .withPath(table.location() + "/data/" + id + ".parquet")
        .withFileSizeInBytes(9)
        .withMetrics(new Metrics(1L, null, null, null, null, bound(id), bound(id)))
        .build();
  }

  static Map<Integer, ByteBuffer> bound(int id) {
    return Map.of(1, Conversions.toByteBuffer(Types.IntegerType.get(), id));
  }

  final long append(int... ids) {
    AppendFiles append = table.newAppend();
    IntStream.of(ids).forEach(id -> append.appendFile(file(id)));
    append.commit();
    return table.currentSnapshot().snapshotId();
  }

  final void compact(int from, int into) {
    table.newRewrite().deleteFile(file(from)).addFile(file(into)).commit();
  }

  final void expireAllButLast() {
    table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).retainLast(1).commit();
  }

  final NamedConsumer consumer() {
    return NamedConsumer.in(storage.io, Location.of(folder.resolve("consumers")), "etl");
  }

  final SnapshotStream<FileScanTask> open(StreamOptions options) {
    return SnapshotStream.open(logs.of(() -> readers.current(NAME), "main", ALL), options);
  }

  /** A plan as its sorted ids, and a notice as its operation. */
  static String text(StreamEvent<FileScanTask> event) {
    return event instanceof StreamEvent.Plan<FileScanTask> plan
        ? ids(plan.files())
        : event.commit().operation();
  }

  static String ids(Iterable<FileScanTask> files) {
    return StreamSupport.stream(files.spliterator(), false)
        .map(task -> Integer.valueOf(task.file().location().replaceAll(".*/|\\..*", "")))
        .sorted()
        .toList()
        .toString();
  }

  static List<String> drain(SnapshotStream<FileScanTask> stream) {
    List<String> events = new ArrayList<>();
    while (stream.next(Duration.ZERO, event -> events.add(text(event)))) {
      assertThat(events).isNotEmpty();
    }
    return events;
  }

  final List<String> read(StreamOptions options) {
    try (SnapshotStream<FileScanTask> stream = open(options)) {
      return drain(stream);
    }
  }

  static void assertFails(ThrowingCallable call, Reason reason, String... messageParts) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            FollowException.class, e -> assertThat(e.reason()).as(e.getMessage()).isEqualTo(reason))
        .hasMessageContainingAll(messageParts);
  }
}
