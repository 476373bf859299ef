package dev.lakeplan.querylog.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.ArgumentMatchers.anyString;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import dev.lakeplan.fileio.Location;
import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.iceberg.internal.DerivedFiles;
import dev.lakeplan.planner.ScanPlanner;
import dev.lakeplan.planner.ScanRequest;
import dev.lakeplan.planner.core.ColumnarPlanner;
import dev.lakeplan.planner.core.PlannerConfig;
import dev.lakeplan.planner.internal.ScanFacts;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class QueryLogTest {

  private static final TableIdentifier NAME = TableIdentifier.of("db", "t");
  private static final Schema SCHEMA =
      new Schema(
          Types.NestedField.required(1, "id", Types.LongType.get()),
          Types.NestedField.optional(2, "mail", Types.StringType.get()),
          Types.NestedField.optional(3, "n", Types.IntegerType.get()));

  private final ScanPlanner planner =
      new ColumnarPlanner(PlannerConfig.defaults().withBatchSize(10));
  private final Clock clock = mock(Clock.class);
  private final AtomicLong now =
      new AtomicLong(Instant.parse("2030-01-01T00:20:00Z").toEpochMilli());
  private final QueryRecorder recorder = new QueryRecorder(clock, Throwable::toString);
  private Warehouse warehouse;
  private Table table;

  /** File i has the ids from 100 i to 100 i + 99, and 1,000 bytes. */
  @BeforeEach
  void createTable(@TempDir Path folder) {
    when(clock.millis()).thenAnswer(call -> now.get());
    warehouse = Warehouse.open(folder);
    warehouse.namespaces().createNamespace(NAME.namespace());
    table = warehouse.tables().createTable(NAME, SCHEMA);
    AppendFiles append = table.newAppend();
    for (long i = 0; i < 40; i++) {
      append.appendFile(
          DataFiles.builder(table.spec())
              .withPath(table.location() + "/" + i + ".parquet")
              .withFileSizeInBytes(1_000)
              .withMetrics(
                  new Metrics(100L, null, null, null, null, bound(100 * i), bound(100 * i + 99)))
              .build());
    }
    append.commit();
  }

  private static Map<Integer, ByteBuffer> bound(long id) {
    return Map.of(1, Conversions.toByteBuffer(Types.LongType.get(), id));
  }

  @AfterEach
  void close() {
    recorder.close();
    planner.close();
    warehouse.close();
  }

  private TableMetadata metadata() {
    return ((HasTableOperations) table).operations().current();
  }

  private ObservedScan observe(String filter, String caller) {
    ScanFacts facts = ((ScanFacts.Source) planner.plan(table, ScanRequest.where(filter))).facts();
    return ObservedScan.planned(metadata(), facts, 1_000, caller, now.get());
  }

  private void scan(QueryRecorder into, String filter) {
    into.record(metadata(), table.io(), observe(filter, "me"));
  }

  private LogFolder folder() {
    return LogFolder.of(metadata(), table.io());
  }

  private List<Path> files() {
    return DerivedFiles.list(table.io(), folder().path()).stream()
        .map(file -> Path.of(Location.of(file.location()).path()))
        .toList();
  }

  private double storedScans() {
    return folder().readWithout(Set.of(), now.get()).shapes().stream()
        .mapToDouble(each -> each.scansAt(now.get()))
        .sum();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "mail = 'a' and id > 5 | id > ? AND mail = ?",
        "mail is not null and (id > 6 and mail in ('b')) | id > ? AND mail = ?",
        "id = 1 or id = 2 or id = 3 | id IN (?)",
        "not (n < 1 or n > 9) and (mail like 'x%' or id = 1) | n >= ? AND n <= ? AND (id = ? OR mail LIKE '?%')",
        "bucket(16, id) = 3 | bucket(16, id) = ?",
        "id is not null | (no filter)"
      })
  void aShapeKeepsColumnsAndOperatorsAlone(String filter, String shape) {
    assertThat(observe(filter, "me").shape().text(SCHEMA)).isEqualTo(shape);
  }

  @Test
  void aPlanIsMeasuredOverAllItsPages() {
    Sums sums = observe("id >= 50 and id < 2500", "me").sums();
    assertThat(
            List.of(
                sums.filesConsidered(),
                sums.filesPlanned(),
                sums.bytesConsidered(),
                sums.bytesPlanned()))
        .containsExactly(40.0, 25.0, 40_000.0, 25_000.0);
    assertThat(observe("id between 110 and 134", "me").sums().matchingBytes())
        .isEqualTo(Map.of(1, 250.0));
    assertThat(observe("id in (1, 2, 3) and n = 4", "me").sums().keys())
        .isEqualTo(Map.of(1, 3.0, 3, 1.0));
  }

  @Test
  void noLiteralAndNoNameReachesStorage() throws IOException {
    scan(recorder, "mail = 'secret@example.com' and id < 987654321");
    recorder.flush();
    try (InputStream in = new GZIPInputStream(Files.newInputStream(files().get(0)))) {
      assertThat(new String(in.readAllBytes(), UTF_8))
          .contains("EQ")
          .doesNotContain("secret", "987654321", "mail");
    }
    table.updateSchema().renameColumn("mail", "email").commit();
    scan(recorder, "email = 'x' and id < 7");
    assertThat(recorder.read(metadata(), table.io()).shapes())
        .singleElement()
        .satisfies(stats -> assertThat(stats.total().scans()).isEqualTo(2));
  }

  @Test
  void processesAddUpAndTheirFilesAreFoldedWithoutCountingTwice() {
    Random random = new Random(1);
    double expected = 0;
    for (int step = 0; step < 40; step++) {
      long pause = random.nextLong(Duration.ofMinutes(30).toMillis());
      now.addAndGet(pause);
      expected = expected * Math.pow(0.5, (double) pause / Duration.ofDays(7).toMillis()) + 2;
      try (QueryRecorder shortLived = new QueryRecorder(clock, Throwable::toString)) {
        scan(shortLived, "id = " + step);
      }
      scan(recorder, "n > " + step);
      recorder.flush();
      assertThat(storedScans()).isCloseTo(expected, within(1e-6));
      assertThat(files()).hasSizeLessThan(15);
    }
  }

  @Test
  void aFoldThatDiesHalfWayLosesNothingAndCountsNothingTwice() throws IOException {
    scan(recorder, "id = 1");
    recorder.flush();
    now.addAndGet(LogFolder.HOUR_MS);
    FileIO failing = mock(SupportsPrefixOperations.class, delegatesTo(table.io()));
    doThrow(new UncheckedIOException(new IOException("down")))
        .when(failing)
        .deleteFile(anyString());
    recorder.record(metadata(), failing, observe("id = 2", "me"));
    recorder.flush();
    assertThat(files()).hasSize(3);
    assertThat(storedScans()).isCloseTo(2, within(0.01));

    Path fold =
        files().stream()
            .filter(file -> file.toString().contains("-all."))
            .findFirst()
            .orElseThrow();
    Files.write(fold, Arrays.copyOf(Files.readAllBytes(fold), 30));
    for (int hour = 1; hour <= 2; hour++) {
      try (QueryRecorder other = new QueryRecorder(clock, Throwable::toString)) {
        scan(other, "id = 3");
      }
      assertThat(storedScans()).isCloseTo(2 + hour, within(0.05));
      now.addAndGet(LogFolder.HOUR_MS);
    }
    assertThat(files()).hasSize(2);
  }

  @Test
  void countsFadeAndAreForgotten() {
    IntStream.range(0, 8).forEach(i -> scan(recorder, "id = " + i));
    recorder.flush();
    now.addAndGet(Duration.ofDays(14).toMillis());
    assertThat(storedScans()).isCloseTo(2, within(1e-6));
    now.addAndGet(Duration.ofDays(60).toMillis());
    assertThat(folder().readWithout(Set.of(), now.get()).shapes()).isEmpty();
  }

  @Test
  void theLatestScansShowHowTheTablePrunesNow() {
    IntStream.range(0, 100).forEach(i -> scan(recorder, "id > 0"));
    IntStream.range(0, 30).forEach(i -> scan(recorder, "id > 3950"));
    Sums recent = recorder.read(metadata(), table.io()).shapes().get(0).recent();
    assertThat(recent.filesPlanned()).isEqualTo(recent.scans()).isBetween(20.0, 30.0);
  }

  @Test
  void shapesAndCallersAreBoundedAndNoScanIsLost() {
    for (int i = 1; i <= 300; i++) {
      scan(recorder, "bucket(%d, id) = 0".formatted(i));
      recorder.record(metadata(), table.io(), observe("bucket(1, id) = 0", "caller " + i));
    }
    recorder.flush();
    List<ShapeStats> shapes = folder().readWithout(Set.of(), now.get()).shapes();
    assertThat(shapes)
        .hasSize(Workload.MAX_SHAPES + 1)
        .allMatch(each -> each.callers().size() <= 8);
    assertThat(storedScans()).isEqualTo(600);
  }

  @Test
  void versionOneIsReadAndADamagedOrLaterFileIsLeftOut() throws IOException {
    String sums =
        """
        {"from-ms": NOW, "to-ms": NOW, "scans": 5, "reported": 0, "nanos": 9, "files-considered": 200,
         "files-planned": 100, "bytes-considered": 2000, "bytes-planned": 1000, "manifests-opened": 5,
         "delete-files": 0, "keys": {"1": 5}, "matching-bytes": {}}\
        """;
    String stored =
        """
        {"version": 1, "workload": {"last-lookups": {"1": NOW}, "shapes": [{"callers": {"me": 5},
         "shape": {"op": "EQ", "column": 1, "transform": "", "parts": []}, "total": SUMS, "latest": [SUMS]}]}}\
        """
            .replace("SUMS", sums)
            .replace("NOW", now.toString());
    String hour = folder().path() + now.get() / LogFolder.HOUR_MS;
    List<String> contents =
        List.of(
            stored, stored.replace("\"version\": 1", "\"version\": 2"), "{\"version\": 1}", "{");
    for (int i = 0; i < contents.size(); i++) {
      try (OutputStream out =
          new GZIPOutputStream(table.io().newOutputFile(hour + "-w" + i + ".json.gz").create())) {
        out.write(contents.get(i).getBytes(UTF_8));
      }
    }
    table.io().newOutputFile(hour + "-empty.json.gz").create().close();
    assertThat(storedScans()).isEqualTo(5);
  }

  @Test
  void aDroppedTableGetsNoFolderBack() {
    scan(recorder, "id = 1");
    LogFolder log = folder();
    warehouse.tables().dropTable(NAME, true);
    recorder.flush();
    assertThat(DerivedFiles.list(log.io(), log.path())).isEmpty();
  }
}
