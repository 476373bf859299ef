package dev.lakeplan.upkeep;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeplan.batch.Progress;
import dev.lakeplan.batch.ThreadRunner;
import dev.lakeplan.batch.Workspace;
import dev.lakeplan.compaction.CompactRequest;
import dev.lakeplan.compaction.Compactor;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.testing.ShuffledTable;
import dev.lakeplan.valueindex.IndexReport;
import dev.lakeplan.valueindex.IndexRequest;
import dev.lakeplan.valueindex.ValueIndexer;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.TableProperties;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class TuningTest extends QueriesTestBase {

  private static final String TUNE = "lakeplan.upkeep.tune=true";

  private void index(IndexRequest request) {
    rows.table().refresh();
    ValueIndexer.run(rows.table(), request, new ThreadRunner(Workspace.defaults()), Progress.NONE);
  }

  private List<String> indexedColumns() {
    rows.table().refresh();
    return ValueIndexer.inspect(rows.table()).stream().map(IndexReport.Column::name).toList();
  }

  @Test
  void itWaitsForConsentAndEvidenceAndThenSaysWhatChanged() {
    shuffled();
    scan(10, BY_ID);
    rows.table().updateProperties().set("lakeplan.upkeep.tune", "true").commit();
    assertThat(tune()).isEmpty();
    scan(190, BY_ID);
    rows.table().updateProperties().set("lakeplan.upkeep.tune", "false").commit();
    assertThat(tune()).isEmpty();

    rows.table().updateProperties().set("lakeplan.upkeep.tune", "true").commit();
    assertThat(tune()).containsExactly("Made a value index of id. Indexed 50 files");
    assertThat(upkeep.status(open("db.t"), 1).jobs().get(0).reason())
        .matches(
            "200 scans where id = \\? would each plan about 1 file .* in place of (49|50) files .*");
    assertThat(tune()).isEmpty();
    assertThat(scan(30, BY_ID).files()).isEqualTo(1);
    assertThat(tune()).singleElement().asString().startsWith("Scans where id = ? now plan 1 file");
    assertThat(tune()).isEmpty();
  }

  @Test
  void packingKeepsWhatANewIndexHasGainedAndAnIndexThatIsBehindCausesNoSort() {
    shuffled(TUNE);
    rows.table().updateProperties().remove(TableProperties.WRITE_TARGET_FILE_SIZE_BYTES).commit();
    scan(200, BY_ID);
    assertThat(tune()).containsExactly("Made a value index of id. Indexed 50 files");
    assertThat(report().files()).isLessThan(50);
    assertThat(scan(5, BY_ID).bytes()).isLessThan(report().bytes() / 10);

    rows.table().refresh();
    rows.append(ShuffledTable.ROWS, 50);
    assertThat(tune()).isEmpty();
    assertThat(scan(5, BY_ID).files()).isEqualTo(1);
  }

  @Test
  void itDropsOnlyAnIndexOfItsOwnThatNothingUses() {
    shuffled(TUNE);
    index(IndexRequest.defaults().withColumns(List.of("noise")));
    scan(200, BY_ID);
    tune();
    pass(Duration.ofDays(10));
    scan(1, BY_ID);
    pass(Duration.ofDays(10));
    assertThat(tune()).isEmpty();
    assertThat(indexedColumns()).containsExactly("id", "noise");

    pass(Duration.ofDays(5));
    assertThat(tune()).singleElement().asString().startsWith("Dropped the value index of id");
    assertThat(tune()).isEmpty();
    assertThat(indexedColumns()).containsExactly("noise");
  }

  @Test
  @Tag("slow")
  void itKeepsToItsBudgetAndSortsAgainOnceNewRowsHaveSpoiledTheOrder() {
    shuffled(TUNE, "lakeplan.upkeep.tune.budget=100KiB");
    scan(300, BY_DAYS);
    long unsorted = rows.snapshotId();
    assertThat(tune()).isEmpty();
    assertThat(rows.snapshotId()).isEqualTo(unsorted);
    assertThat(upkeep.health(open("db.t"), Progress.NONE).needs())
        .anyMatch(need -> !need.due() && need.reason().contains("daily budget of 100.0 KiB"));

    rows.table().updateProperties().set("lakeplan.upkeep.tune.budget", "1.8MiB").commit();
    assertThat(tune()).singleElement().asString().startsWith("Sorted the rows by day");
    rows.table().refresh();
    rows.append(ShuffledTable.ROWS, 20);
    pass(Duration.ofHours(2));
    assertThat(scan(100, BY_DAYS).files()).isGreaterThan(20);
    assertThat(tune()).singleElement().asString().startsWith("Scans where");
    assertThat(tune()).isEmpty();

    pass(Duration.ofHours(23));
    scan(1, BY_DAYS);
    assertThat(tune()).singleElement().asString().startsWith("Sorted the rows by day");
  }

  @Test
  void anIndexThatAUserDroppedAndMadeAgainIsTheUsersAndOneRangeScanSortsNothing() {
    shuffled(TUNE);
    scan(200, BY_ID);
    scan(1, BY_DAYS);
    assertThat(tune()).containsExactly("Made a value index of id. Indexed 50 files");
    index(IndexRequest.defaults().withDropped(List.of("id")));
    assertThat(tune()).singleElement().asString().contains("no longer makes or drops");
    index(IndexRequest.defaults().withColumns(List.of("id")));
    pass(Duration.ofDays(20));
    assertThat(tune()).isEmpty();
    assertThat(indexedColumns()).containsExactly("id");
  }

  @Test
  void itLeavesAloneAnOrderThatAUserHasSetOrMade() {
    shuffled(TUNE, "lakeplan.upkeep.compact=false");
    rows.table().replaceSortOrder().desc("amount").commit();
    scan(200, BY_DAYS);
    assertThat(tune()).isEmpty();
    assertThat(report().shapes().get(0).cause()).contains("sort order");

    rows.table().replaceSortOrder().commit();
    Compactor.run(
        open("db.t").dataFiles(),
        CompactRequest.defaults().withSortBy(List.of("status")),
        new ThreadRunner(Workspace.defaults()),
        Progress.NONE);
    assertThat(tune()).isEmpty();
    assertThat(report().advice()).isNotEmpty();
  }

  @Test
  @Tag("slow")
  void itDoesNotSwingBetweenTwoOrders() {
    shuffled(TUNE);
    List<String> sorts = new ArrayList<>();
    for (int turn = 0; turn < 4; turn++) {
      scan(100, turn % 2 == 0 ? BY_DAYS : BY_AMOUNTS);
      Stream.of(tune(), tune())
          .flatMap(List::stream)
          .filter(result -> result.startsWith("Sorted"))
          .forEach(sorts::add);
      pass(Duration.ofDays(21));
    }
    assertThat(sorts)
        .map(result -> result.split("\\.", 2)[0])
        .doesNotHaveDuplicates()
        .hasSizeBetween(2, 3);
  }

  @Test
  @Tag("slow")
  void aTunedTableIsNotPackedBackIntoOneFile() {
    shuffled(TUNE);
    rows.append(ShuffledTable.ROWS, 250);
    rows.table().updateProperties().remove(TableProperties.WRITE_TARGET_FILE_SIZE_BYTES).commit();
    upkeep.run(open("db.t"), Progress.NONE);
    assertThat(scan(200, BY_DAYS).files()).isEqualTo(1);
    long whole = report().bytes();

    assertThat(tune()).singleElement().asString().startsWith("Sorted the rows by day");
    long sorted = rows.snapshotId();
    for (int minute = 0; minute < 60; minute += 10) {
      assertThat(scan(20, BY_DAYS).bytes()).isLessThan(whole / 2);
      tune();
      pass(Duration.ofMinutes(10));
    }
    rows.table().updateProperties().remove("lakeplan.upkeep.tune").commit();
    tune();
    assertThat(rows.snapshotId()).isEqualTo(sorted);
    assertThat(upkeep.health(open("db.t"), Progress.NONE).smallFiles()).isZero();
  }

  @Test
  void aRecordOfVersionOneIsObeyedAndALaterOneStopsTuning() throws IOException {
    shuffled(TUNE);
    scan(200, BY_DAYS);
    Location file = open("db.t").state().ownFolder().resolve("upkeep/tuning.json");
    String stored =
        """
        {"version": 1, "attempts": [], "review": null,
         "choices": [{"change": {"cure": "sort", "columns": [5]}, "since-ms": %d, "until-ms": null}]}\
        """
            .formatted(System.currentTimeMillis());
    local.replace(file, stored.getBytes(UTF_8));
    assertThat(tune()).isEmpty();
    local.replace(file, stored.replace("\"version\": 1", "\"version\": 2").getBytes(UTF_8));
    assertThat(upkeep.run(open("db.t"), Progress.NONE).jobs())
        .isNotEmpty()
        .allMatch(job -> job.error().contains("later release"));
  }
}
