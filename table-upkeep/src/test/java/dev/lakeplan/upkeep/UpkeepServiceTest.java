package dev.lakeplan.upkeep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.ArgumentMatchers.argThat;
import static org.mockito.Mockito.clearInvocations;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.mockingDetails;
import static org.mockito.Mockito.verifyNoInteractions;

import dev.lakeplan.batch.Progress;
import dev.lakeplan.batch.Workspace;
import dev.lakeplan.format.FormatTable;
import dev.lakeplan.testing.UpsertedTable;
import dev.lakeplan.upkeep.internal.Toolkit;
import dev.lakeplan.upkeep.internal.UpkeepService;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class UpkeepServiceTest extends UpkeepTestBase {
  private static final UpkeepPolicy PROMPT = UpkeepPolicy.defaults().with("delay", "50ms");
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private final Upkeep upkeep = new Upkeep(PROMPT, Workspace.defaults());

  private UpkeepService serve(UpkeepService.Listed... tables) {
    UpkeepService service =
        new UpkeepService(
            Toolkit.local(PROMPT, Workspace.defaults(), Clock.systemUTC()),
            List.of(() -> List.of(tables)),
            Duration.ofMillis(10),
            1);
    service.start();
    return service;
  }

  private UpkeepService.Listed chosen(String name) {
    return new UpkeepService.Listed(name, true, () -> open(name));
  }

  private List<JobRecord> jobs(String name) {
    return upkeep.status(open(name), 100).jobs();
  }

  @Test
  void aTableIsPackedAfterItsCommitsAndThenCostsOnlyItsPointer() {
    UpsertedTable table = create("db.t");
    FormatTable watched = mock(FormatTable.class, delegatesTo(open("db.t")));
    try (UpkeepService service = serve(new UpkeepService.Listed("db.t", true, () -> watched))) {
      table.upsert(0, 16);
      await()
          .atMost(PATIENCE)
          .until(() -> table.total("data-files") == 2 && table.total("delete-files") == 0);
      await()
          .atMost(PATIENCE)
          .during(Duration.ofMillis(200))
          .until(() -> service.tables(UpkeepService.State.TIDY) == 1);

      clearInvocations(storage, watched);
      await().until(() -> mockingDetails(watched).getInvocations().size() > 10);
      assertThat(mockingDetails(watched).getInvocations())
          .allMatch(call -> call.getMethod().getName().equals("state"));
      verifyNoInteractions(storage);
    }
    assertThat(table.step()).isEqualTo(15);
  }

  @Test
  void aBrokenTableHoldsUpNoOtherAndIsTriedAgain() throws Exception {
    UpsertedTable broken = create("db.broken").upsert(0, 4);
    UpsertedTable sound = create("db.sound").upsert(0, 4);
    UpsertedTable unmarked = create("db.unmarked").upsert(0, 4);
    Callable<Path> repair = damage(broken);
    UpkeepService.Listed unreadable =
        new UpkeepService.Listed(
            "db.x",
            true,
            () -> {
              throw new IllegalStateException("unreadable");
            });

    try (UpkeepService service =
        serve(
            unreadable,
            chosen("db.broken"),
            chosen("db.sound"),
            new UpkeepService.Listed("db.unmarked", false, () -> open("db.unmarked")))) {
      await()
          .atMost(PATIENCE)
          .until(
              () ->
                  sound.total("data-files") == 2
                      && service.tables(UpkeepService.State.FAILING) == 2);
      assertThat(jobs("db.broken")).isNotEmpty().allMatch(job -> job.error().contains("snap-"));

      repair.call();
      await().atMost(PATIENCE).until(() -> broken.total("data-files") == 2);
    }
    assertThat(unmarked.total("data-files")).isEqualTo(4);
  }

  @Test
  void aSlowJobKeepsTheLeaseFromOtherReplicasAndLeavesTheQuickLaneFree() throws Exception {
    UpsertedTable slow = create("db.slow").upsert(0, 4);
    UpsertedTable quick = create("db.quick");
    CountDownLatch writing = new CountDownLatch(1);
    CountDownLatch release = new CountDownLatch(1);
    doAnswer(
            call -> {
              writing.countDown();
              release.await();
              return local.write(call.getArgument(0), call.getArgument(1));
            })
        .when(storage)
        .write(argThat(file -> file.path().contains("/slow/data/")), any());

    try (UpkeepService one = serve(chosen("db.quick"));
        UpkeepService other = serve()) {
      JobRecord first = one.submit(open("db.slow"), JobKind.COMPACT, "first");
      writing.await();
      JobRecord second = other.submit(open("db.slow"), JobKind.COMPACT, "second");
      assertThat(upkeep.run(open("db.slow"), Progress.NONE).skipped()).contains("another process");
      quick.upsert(0, 4);
      await().atMost(PATIENCE).until(() -> quick.total("data-files") == 2);
      assertThat(jobs("db.slow"))
          .extracting(JobRecord::state)
          .containsExactly(JobRecord.State.QUEUED, JobRecord.State.RUNNING);

      release.countDown();
      await()
          .atMost(PATIENCE)
          .until(
              () -> jobs("db.slow").stream().allMatch(job -> job.state() == JobRecord.State.DONE));
      assertThat(jobs("db.slow"))
          .extracting(JobRecord::id)
          .containsExactly(second.id(), first.id());
      assertThat(jobs("db.slow").get(0).result()).isEqualTo("Nothing to compact");
    }
    assertThat(slow.step()).isEqualTo(3);
  }
}
