package dev.lakeplan.upkeep.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeplan.format.TableState;
import dev.lakeplan.upkeep.JobKind;
import dev.lakeplan.upkeep.Need;
import dev.lakeplan.upkeep.UpkeepPolicy;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

class ScheduleTest {
  private static final Duration DELAY = UpkeepPolicy.defaults().delay();

  private final Schedule schedule = new Schedule();

  private static Instant at(long seconds) {
    return Instant.ofEpochSecond(seconds);
  }

  private void observe(String version, long seconds) {
    schedule.observe(new TableState(version, Map.of(), null, null), DELAY, at(seconds));
  }

  @Test
  void aBusyTableIsVisitedAfterEachDelayAndOnceMoreWhenItIsQuiet() {
    List<String> visits = new ArrayList<>();
    for (long now = 0; now < 600; now += 5) {
      long seconds = now;
      observe("v" + Math.min(now, 70), now);
      schedule
          .take(at(now))
          .ifPresent(visit -> visits.add(seconds + (visit.quiet() ? " quiet" : " busy")));
    }
    assertThat(visits).containsExactly("30 busy", "60 busy", "90 busy", "100 quiet");
  }

  @Test
  void failuresBackOffUpToAnHourWhateverIsCommittedAndHoldUpNoOtherKind() {
    List<Long> tries = new ArrayList<>();
    int others = 0;
    for (long now = 0; now < 12_000; now += 30) {
      observe("v" + now, now);
      Set<JobKind> kinds = schedule.take(at(now)).map(Schedule.Visit::kinds).orElse(Set.of());
      others += kinds.contains(JobKind.INDEX) ? 1 : 0;
      if (kinds.contains(JobKind.COMPACT)) {
        tries.add(now);
        schedule.failed(JobKind.COMPACT, at(now));
      }
    }
    assertThat(tries).containsExactly(30L, 90L, 210L, 450L, 930L, 1890L, 3810L, 7410L, 11010L);
    assertThat(others).isGreaterThanOrEqualTo(200);
  }

  @Test
  void theMostGainForTheLeastWorkGoesFirst() throws InterruptedException {
    Lane lane = new Lane("test", 1);
    Semaphore gate = new Semaphore(0);
    BlockingQueue<String> order = new LinkedBlockingQueue<>();
    lane.submit(Duration.ZERO, gate::acquireUninterruptibly);
    for (Need need :
        List.of(
            need("costly", 300, 1L << 40), need("few", 2, 1 << 20), need("many", 300, 1 << 20))) {
      lane.submit(Lane.handicap(List.of(need)), () -> order.add(need.reason()));
    }
    gate.release();

    assertThat(List.of(order.take(), order.take(), order.take()))
        .containsExactly("many", "few", "costly");
    lane.stop();
  }

  @Test
  void jobsTogetherKeepToAnEighthOfTheCoresOnlyWhileThereAreQueries() {
    Pace small = new Pace(2);
    Pace large = new Pace(64);
    long step = 10_000_000;
    long now = System.nanoTime() + step;
    assertThat(small.restAfter(step, now - step)).isZero();

    small.noteQuery();
    large.noteQuery();
    assertThat(List.of(small.restAfter(step, now), small.restAfter(step, now)))
        .containsExactly(3 * step, 7 * step);
    assertThat(large.restAfter(step, now)).isZero();
  }

  private static Need need(String name, long gain, long cost) {
    return new Need(JobKind.COMPACT, name, true, gain, cost);
  }
}
