package dev.lakeplan.catalog;

import static dev.lakeplan.catalog.Catalogs.append;
import static dev.lakeplan.catalog.Catalogs.ids;
import static dev.lakeplan.catalog.Catalogs.tasks;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.doThrow;
import static org.mockito.Mockito.mock;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;

/** A planner that fails, in place of the embedded one. */
class FallbackTest {
  private static final Planner REAL =
      new EmbeddedPlanner(
          new EmbeddedPlanner.Limits(1 << 20, Path.of("target/index"), 0), new EngineLog(false));
  private static final List<Integer> ALL = IntStream.range(0, 20).boxed().toList();

  private final LakeplanCatalog catalog = Catalogs.open(Map.of());
  private final Table stock = Catalogs.create(catalog);
  private final PlanCounts counts = PlanCounts.of(catalog.name());
  private final ListAppender<ILoggingEvent> log = new ListAppender<>();
  private final Logger logger = (Logger) LoggerFactory.getLogger(LakeplanCatalog.class);
  private final Planner planner = mock(Planner.class, delegatesTo(REAL));
  private long firstSnapshot;

  @BeforeEach
  void fill() {
    firstSnapshot = append(stock, LongStream.range(0, 7).toArray());
    append(stock, LongStream.range(7, 20).toArray());
    log.start();
    logger.addAppender(log);
  }

  @AfterEach
  void stopListening() {
    logger.detachAppender(log);
  }

  private Table table(boolean fallback) {
    return PlannedTable.of(
        catalog.delegate().loadTable(Catalogs.NAME),
        Catalogs.NAME,
        new CatalogPlanner(
            planner, null, new Fallback(counts, fallback), new EngineLog(false), Optional.of(3)));
  }

  /** Lets so many pages after the first succeed. */
  private void failPagesAfter(int pages, Throwable failure) {
    AtomicInteger left = new AtomicInteger(pages);
    doAnswer(
            call -> {
              if (left.getAndDecrement() <= 0) {
                throw failure;
              }
              return REAL.page(call.getArgument(0), call.getArgument(1), call.getArgument(2));
            })
        .when(planner)
        .page(any(), any(), any());
  }

  @Test
  void icebergPlansInsteadWithOneWarningAndACountForEachScan() {
    doThrow(new NoSuchMethodError("of another Iceberg")).when(planner).plan(any(), any(), any());
    Table table = table(true);

    assertThat(ids(table.newScan())).isEqualTo(ALL);
    assertThat(ids(table.newScan().useSnapshot(firstSnapshot))).isEqualTo(ALL.subList(0, 7));
    assertThat(
            tasks(
                table
                    .newIncrementalAppendScan()
                    .fromSnapshotExclusive(firstSnapshot)
                    .includeColumnStats(List.of("id"))
                    .filter(Expressions.lessThan("id", 9))))
        .hasSize(2)
        .allMatch(task -> task.file().lowerBounds().containsKey(1));

    assertThat(counts.getFallbacks()).isEqualTo(3);
    assertThat(log.list)
        .singleElement()
        .extracting(ILoggingEvent::getFormattedMessage)
        .asString()
        .contains("db.t", "of another Iceberg");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 3, 5})
  void aPlanThatFailsHalfWayGivesEachFileOfItsSnapshotOnce(int pages) throws IOException {
    failPagesAfter(pages, new IllegalStateException("broken"));
    Table table = table(true);

    try (CloseableIterable<FileScanTask> plan = table.newScan().planFiles()) {
      table.rewriteManifests().clusterBy(file -> "all").commit();
      append(table, 99);

      List<Integer> ids = new ArrayList<>();
      plan.forEach(task -> ids.add(Catalogs.id(task)));
      assertThat(ids).containsExactlyInAnyOrderElementsOf(ALL);
    }
    assertThat(counts.getFallbacks()).isEqualTo(1);
  }

  @Test
  void aDamagedAnswerIsNoPlan() {
    doAnswer(
            call -> {
              byte[] answer =
                  REAL.page(call.getArgument(0), call.getArgument(1), call.getArgument(2));
              answer[answer.length / 2] ^= 1;
              return answer;
            })
        .when(planner)
        .page(any(), any(), any());

    assertThatThrownBy(() -> ids(table(false).newScan())).hasMessageContaining("damaged");
    assertThat(ids(table(true).newScan())).isEqualTo(ALL);
  }

  @Test
  void withoutAFallbackTheRestOfAPlanNeverLooksEmpty() {
    failPagesAfter(0, new IllegalStateException("broken"));
    Iterator<FileScanTask> tasks = table(false).newScan().planFiles().iterator();
    IntStream.range(0, 3).forEach(i -> tasks.next());

    for (int attempt = 0; attempt < 2; attempt++) {
      assertThatThrownBy(tasks::hasNext).hasMessageContainingAll("lakeplan.fallback", "broken");
    }
    assertThat(counts.getFallbacks()).isZero();
  }

  @Test
  void aPageThatRanOutOfMemoryIsNeverSkipped() {
    doThrow(new OutOfMemoryError())
        .doAnswer(delegatesTo(REAL))
        .when(planner)
        .page(any(), any(), any());
    Iterator<FileScanTask> tasks = table(true).newScan().planFiles().iterator();

    for (int attempt = 0; attempt < 2; attempt++) {
      assertThatThrownBy(() -> tasks.forEachRemaining(task -> {}))
          .isInstanceOf(OutOfMemoryError.class);
    }
  }

  @Test
  void aRefusalIsNeverPassedBy() {
    // Pages are fetched on other threads, and a mock must not be called while it is stubbed.
    failPagesAfter(1, new ForbiddenException("no"));
    doAnswer(delegatesTo(REAL))
        .doThrow(new NotAuthorizedException("no"))
        .when(planner)
        .plan(any(), any(), any());

    assertThatThrownBy(() -> ids(table(true).newScan())).isInstanceOf(ForbiddenException.class);
    assertThatThrownBy(() -> ids(table(true).newScan())).isInstanceOf(NotAuthorizedException.class);
  }

  @Test
  void aCancelledQueryIsNotPlannedAgain() {
    doAnswer(
            call -> {
              Thread.currentThread().interrupt();
              throw new IllegalStateException();
            })
        .when(planner)
        .plan(any(), any(), any());

    assertThatThrownBy(() -> ids(table(true).newScan())).isInstanceOf(CancellationException.class);
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void aMistakeInAFilterGetsIcebergsErrorAndNoWarning() {
    for (boolean fallback : List.of(true, false)) {
      assertThatThrownBy(() -> ids(table(fallback).newScan().filter(Expressions.equal("di", 1))))
          .isInstanceOf(ValidationException.class);
    }
    assertThat(log.list).isEmpty();
  }
}
