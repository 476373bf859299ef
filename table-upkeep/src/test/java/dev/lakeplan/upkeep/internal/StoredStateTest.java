package dev.lakeplan.upkeep.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeplan.batch.Workers;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.local.LocalFileIOProvider;
import dev.lakeplan.format.TableState;
import dev.lakeplan.upkeep.JobKind;
import dev.lakeplan.upkeep.JobRecord;
import dev.lakeplan.upkeep.Need;
import dev.lakeplan.upkeep.UpkeepPolicy;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The lease and the history, with their stored forms of version 1. */
class StoredStateTest {
  private static final UpkeepPolicy POLICY = UpkeepPolicy.defaults();
  private static final String RUNNING =
      """
      {"version":1,"lease-turn":7,"record":{"id":"1a2cc520d341db1b","job":"compact","state":"running","reason":"why",
       "result":null,"read-bytes":0,"written-bytes":0,"deleted-bytes":0,"error":null,"started-ms":1,"finished-ms":null}}
      """;

  @TempDir private Path folder;

  private TableState table() {
    return new TableState(
        "", Map.of(), new LocalFileIOProvider().create(Map.of()), Location.of(folder));
  }

  private void store(String name, String json) throws IOException {
    table().storage().replace(Location.of(folder).resolve("upkeep/" + name), json.getBytes(UTF_8));
  }

  private void storeLease(Duration left) throws IOException {
    store(
        "lease/7.json",
        "{\"version\":1,\"until-ms\":%d}".formatted(Instant.now().plus(left).toEpochMilli()));
  }

  @Test
  void ofManyWhoRaceForTheLeaseOneWinsUntilItLetsGo() {
    for (int round = 0; round < 5; round++) {
      Queue<Lease> winners = new ConcurrentLinkedQueue<>();
      Workers.forEach(
          List.of(1, 2, 3, 4),
          4,
          () -> racer -> Lease.take(table(), POLICY).ifPresent(winners::add));
      assertThat(winners).hasSize(1);
      winners.remove().close();
    }
    assertThat(folder.resolve("upkeep/lease").toFile().list()).containsExactly("5.json");
  }

  @Test
  void theLeaseOfACrashedProcessRunsOutAndItsJobShowsAsInterrupted() throws IOException {
    store("jobs/1a2cc520d341db1b.compact.json", RUNNING);
    storeLease(Duration.ofSeconds(50));
    assertThat(Lease.take(table(), POLICY)).isEmpty();
    assertThat(new History(table()).latest(9))
        .extracting(JobRecord::state)
        .containsExactly(JobRecord.State.RUNNING);

    for (Duration left : List.of(Duration.ofSeconds(-1), Duration.ofDays(365))) {
      storeLease(left);
      assertThat(new History(table()).latest(9))
          .extracting(JobRecord::state)
          .containsExactly(JobRecord.State.INTERRUPTED);
      Lease.take(table(), POLICY).orElseThrow().close();
    }
  }

  @Test
  void theHistoryIsBoundedKeepsItsLastCleanUpAndSkipsWhatItCannotRead() throws IOException {
    History history = new History(table());
    JobRecord clean = job(JobKind.CLEAN);
    history.write(clean, 0);
    for (int i = 0; i < 110; i++) {
      history.write(job(JobKind.COMPACT), 0);
    }
    history.trim();
    assertThat(folder.resolve("upkeep/jobs").toFile().list()).hasSize(101);
    assertThat(history.find(clean.id())).hasValue(clean);
    assertThat(history.lastStart(JobKind.CLEAN)).hasValue(Instant.ofEpochMilli(clean.startedMs()));

    store("jobs/7fffffffffffffff.compact.json", "{");
    store("jobs/7ffffffffffffffe.compact.json", RUNNING.replace("\"version\":1", "\"version\":2"));
    assertThat(history.latest(3)).hasSize(1);
  }

  private static JobRecord job(JobKind kind) {
    return History.newJob(new Need(kind, "why", true, 0, 0), JobRecord.State.DONE);
  }
}
