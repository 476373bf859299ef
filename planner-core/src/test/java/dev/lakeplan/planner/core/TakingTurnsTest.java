package dev.lakeplan.planner.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.ArgumentMatchers.endsWith;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;

import dev.lakeplan.planner.ScanPlan;
import dev.lakeplan.planner.ScanRequest;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileIO;
import org.junit.jupiter.api.Test;

class TakingTurnsTest extends PlannerTestBase {
  @Test
  void aTableWhoseStorageHangsLeavesThreadsForOtherTables() {
    for (int i = 0; i < 100; i++) {
      fixture.append(1, "eu");
    }
    CountDownLatch answers = new CountDownLatch(1);
    AtomicInteger reads = new AtomicInteger();
    FileIO hanging = mock(FileIO.class, delegatesTo(table.io()));
    doAnswer(
            read -> {
              // The first few pass, since a scan reads further ahead only once it has had results.
              if (reads.incrementAndGet() > 8) {
                answers.await();
              }
              return table.io().newInputFile(read.<String>getArgument(0));
            })
        .when(hanging)
        .newInputFile(endsWith("-m0.avro"));
    Table stuck =
        new BaseTable(
            new StaticTableOperations(((BaseTable) table).operations().current(), hanging),
            "stuck");
    CompletableFuture<ScanPlan> slow =
        CompletableFuture.supplyAsync(() -> planner.plan(stuck, ScanRequest.where("id >= 0")));

    try (Fixture other = new Fixture(folder, 2)) {
      other.append(3, "eu");
      await().until(() -> reads.get() > 8 + 24);

      assertThat(Fixture.numbers(planner.plan(other.table, ScanRequest.where("id >= 0")).tasks()))
          .containsExactly(0, 1, 2);
      assertThat(slow).isNotDone();
    } finally {
      answers.countDown();
    }
    assertThat(slow.join().tasks()).hasSize(100);
  }
}
