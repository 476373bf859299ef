package dev.lakeplan.upkeep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import dev.lakeplan.batch.Progress;
import dev.lakeplan.batch.Workspace;
import dev.lakeplan.planner.ScanPlan;
import dev.lakeplan.planner.ScanRequest;
import dev.lakeplan.planner.internal.ScanFacts;
import dev.lakeplan.querylog.internal.ObservedScan;
import dev.lakeplan.testing.ShuffledTable;
import dev.lakeplan.upkeep.internal.Toolkit;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A shuffled table, scans that reach its log, and a clock that a test can move. */
abstract class QueriesTestBase extends UpkeepTestBase {

  static final IntFunction<String> BY_ID = i -> "id = " + i * 211;
  static final IntFunction<String> BY_CUSTOMER = i -> "customer = 'c" + (2_000 + i * 31) + "'";
  static final IntFunction<String> BY_DAYS = i -> between("day", i * 37 % 950, 49);
  static final IntFunction<String> BY_AMOUNTS = i -> between("amount", i * 53 % 950, 50);

  private final AtomicLong now = new AtomicLong(System.currentTimeMillis());
  private final Clock clock = mock(Clock.class);
  private final Toolkit toolkit =
      Toolkit.local(UpkeepPolicy.defaults(), Workspace.defaults(), clock);
  final Upkeep upkeep = new Upkeep(toolkit);
  ShuffledTable rows;

  private static String between(String column, int from, int width) {
    return "%s between %d and %d".formatted(column, from, from + width);
  }

  @BeforeEach
  final void startClock() {
    when(clock.millis()).thenAnswer(call -> now.get());
  }

  @AfterEach
  final void stopRecording() {
    toolkit.queries().close();
  }

  final void shuffled(String... properties) {
    rows = ShuffledTable.create(warehouse.tables(), "db.t", properties);
  }

  final void pass(Duration time) {
    toolkit.queries().flush();
    now.addAndGet(time.toMillis());
  }

  /** Plans and records some scans, and returns what one of them planned on average. */
  final QueryShape.Reads scan(int count, IntFunction<String> filters) {
    Table table = warehouse.current(TableIdentifier.parse("db.t"));
    TableMetadata metadata = ((HasTableOperations) table).operations().current();
    double files = 0;
    long bytes = 0;
    for (int i = 0; i < count; i++) {
      ScanPlan plan = planner.plan(table, ScanRequest.where(filters.apply(i)));
      ScanFacts facts = ((ScanFacts.Source) plan).facts();
      toolkit
          .queries()
          .record(
              metadata,
              table.io(),
              ObservedScan.planned(metadata, facts, 1_000, "test", now.incrementAndGet()));
      for (FileScanTask task : plan.tasks()) {
        files++;
        bytes += task.file().fileSizeInBytes();
      }
    }
    return new QueryShape.Reads(files / count, bytes / count);
  }

  final QueryReport report() {
    return upkeep.queries(open("db.t"));
  }

  /** Runs a round, and returns what its tuning has done. */
  final List<String> tune() {
    List<JobRecord> jobs = upkeep.run(open("db.t"), Progress.NONE).jobs();
    assertThat(jobs).allMatch(job -> job.error() == null);
    return jobs.stream().filter(job -> job.job() == JobKind.TUNE).map(JobRecord::result).toList();
  }
}
