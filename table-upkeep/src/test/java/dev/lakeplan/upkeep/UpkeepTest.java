package dev.lakeplan.upkeep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.lakeplan.batch.InvalidOptionsException;
import dev.lakeplan.batch.Progress;
import dev.lakeplan.batch.ThreadRunner;
import dev.lakeplan.batch.Workspace;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.testing.UpsertedTable;
import dev.lakeplan.valueindex.IndexRequest;
import dev.lakeplan.valueindex.ValueIndexer;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class UpkeepTest extends UpkeepTestBase {
  private final Upkeep upkeep = new Upkeep(UpkeepPolicy.defaults(), Workspace.defaults());

  private UpkeepReport run() {
    return upkeep.run(open("db.t"), Progress.NONE);
  }

  private TableHealth health(String name) {
    return upkeep.health(open(name), Progress.NONE);
  }

  @Test
  void aRoundPacksAndIndexesAndByDefaultDeletesNothing() {
    UpsertedTable table = create("db.t", "history.expire.max-snapshot-age-ms=1").upsert(0, 1);
    ValueIndexer.run(
        table.table(),
        IndexRequest.defaults().withColumns(List.of("id")),
        new ThreadRunner(Workspace.defaults()),
        Progress.NONE);
    table.upsert(1, 15);
    Set<Location> before = table.storedFiles(local);

    assertThat(upkeep.dryRun(open("db.t"), Progress.NONE).jobs())
        .extracting(JobRecord::job)
        .containsExactly(JobKind.COMPACT, JobKind.MANIFESTS, JobKind.INDEX);
    assertThat(table.storedFiles(local)).isEqualTo(before);

    List<JobRecord> jobs = run().jobs();
    assertThat(jobs)
        .extracting(JobRecord::job, JobRecord::result)
        .containsExactly(
            tuple(JobKind.COMPACT, "Compacted 15 files into 2, and dropped 3 delete files"),
            tuple(JobKind.INDEX, "Indexed 2 files"));
    assertThat(jobs).allMatch(job -> job.readBytes() > 0);
    assertThat(table.step()).isEqualTo(14);
    assertThat(table.storedFiles(local)).containsAll(before);
    assertThat(run().jobs()).isEmpty();
    assertThat(upkeep.status(open("db.t"), 10).jobs()).containsExactly(jobs.get(1), jobs.get(0));
  }

  @Test
  void expiryAndCleanUpAreEachAskedForAndCleanUpWaitsForItsInterval() {
    UpsertedTable table =
        create("db.t", "history.expire.max-snapshot-age-ms=1", "lakeplan.upkeep.expire=true")
            .upsert(0, 4);
    Location orphan = Location.of(table.write(99).location());
    run();
    run();
    assertThat(table.snapshotIds()).hasSize(1);
    assertThat(table.storedFiles(local)).contains(orphan);

    table
        .table()
        .updateProperties()
        .set("lakeplan.upkeep.clean", "true")
        .set("lakeplan.upkeep.clean.older-than", "0s")
        .set("lakeplan.upkeep.clean.allow-recent", "true")
        .commit();
    assertThat(run().jobs()).extracting(JobRecord::job).containsExactly(JobKind.CLEAN);
    assertThat(table.storedFiles(local)).isEqualTo(table.liveFiles());
    assertThat(run().jobs()).isEmpty();
  }

  @Test
  void aTableThatIsPausedOrOptsOutOrMisspellsAnOptionIsLeftAlone() {
    UpsertedTable table = create("db.t", "lakeplan.upkeep.paused=true").upsert(0, 4);
    assertThat(run().skipped()).isEqualTo("it is paused");
    table
        .table()
        .updateProperties()
        .remove("lakeplan.upkeep.paused")
        .set("lakeplan.upkeep", "false")
        .commit();
    assertThat(run().skipped()).contains("lakeplan.upkeep is false");
    table
        .table()
        .updateProperties()
        .remove("lakeplan.upkeep")
        .set("lakeplan.upkeep.expiry", "false")
        .commit();
    assertThatThrownBy(this::run)
        .isInstanceOf(InvalidOptionsException.class)
        .hasMessageContaining("'expiry'");
    table
        .table()
        .updateProperties()
        .remove("lakeplan.upkeep.expiry")
        .set("lakeplan.upkeep", "off")
        .commit();
    assertThatThrownBy(this::run)
        .isInstanceOf(InvalidOptionsException.class)
        .hasMessageContaining("'off'");
    assertThat(table.total("data-files")).isEqualTo(4);
  }

  @Test
  void aFailureIsKeptInTheHistoryAndStopsNoOtherJob() {
    UpsertedTable table =
        create("db.t", "lakeplan.upkeep.clean=true", "lakeplan.upkeep.clean.older-than=1h")
            .upsert(0, 4);

    assertThat(run().jobs())
        .extracting(JobRecord::state)
        .containsExactly(JobRecord.State.DONE, JobRecord.State.FAILED);
    assertThat(upkeep.status(open("db.t"), 1).jobs())
        .singleElement()
        .extracting(JobRecord::error)
        .asString()
        .contains("under 24 hours");
    assertThat(run().jobs()).as("a failed clean-up is due again").hasSize(1);
    assertThat(table.total("data-files")).isEqualTo(2);
  }

  @Test
  void healthCountsWhatCanBePackedAndPutsTheWorstFirst() {
    create("db.tidy").upsert(0, 2);
    create("db.messy", "history.expire.max-snapshot-age-ms=1").upsert(0, 14);

    TableHealth tidy = health("db.tidy");
    TableHealth messy = health("db.messy");

    assertThat(tidy.smallFiles()).as("each partition's only file").isZero();
    assertThat(tidy.needs()).isEmpty();
    assertThat(List.of(messy.files(), messy.smallFiles(), messy.deleteFiles(), messy.snapshots()))
        .containsExactly(14L, 14L, 2L, 14L);
    assertThat(messy.reclaimableBytes()).isPositive().isEqualTo(messy.historyBytes());
    assertThat(messy.needs())
        .extracting(Need::job, Need::due)
        .containsExactly(
            tuple(JobKind.COMPACT, true),
            tuple(JobKind.MANIFESTS, true),
            tuple(JobKind.EXPIRE, false));
    TableHealth broken = TableHealth.unreadable("db.z", "gone");
    assertThat(Stream.of(tidy, messy, broken).sorted(TableHealth.WORST_FIRST))
        .containsExactly(broken, messy, tidy);
  }
}
