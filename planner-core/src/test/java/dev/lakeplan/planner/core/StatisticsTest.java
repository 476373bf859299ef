package dev.lakeplan.planner.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakeplan.planner.PlannerStatistics.Index;
import dev.lakeplan.planner.PlannerStatistics.Pruned;
import dev.lakeplan.planner.ScanPlan;
import dev.lakeplan.planner.ScanPlanner;
import dev.lakeplan.planner.ScanRequest;
import java.io.File;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a planner counts, and what indexing ahead of a scan saves. */
class StatisticsTest extends PlannerTestBase {
  @BeforeEach
  void fillTable() {
    fixture.append(200, "eu");
    fixture.append(30, "us");
    fixture.append(4, "eu");
  }

  @Test
  void aPlanCountsWhatItSkipsWithoutReadingIt() {
    ScanPlan plan =
        planner.plan(fixture.counted(), ScanRequest.where("region = 'eu' and id < 1500"));

    assertThat(plan.tasks()).hasSize(150);
    assertThat(fixture.manifestReads()).isEqualTo(2);
    assertThat(planner.statistics().plans()).isOne();
    assertThat(planner.statistics().manifests()).isEqualTo(new Pruned(2, 1));
    assertThat(planner.statistics().files()).isEqualTo(new Pruned(84, 150));
  }

  @Test
  void aPlanWithoutAFilterCountsAllLiveFiles() {
    table.newDelete().deleteFile(table.location() + "/data/0.parquet").commit();
    planner.plan(table, EVERYTHING);

    assertThat(planner.statistics().manifests()).isEqualTo(new Pruned(0, 3));
    assertThat(planner.statistics().files()).isEqualTo(new Pruned(0, 233));
  }

  @Test
  void aManifestMissesOnceAndThenHitsInMemoryOrOnDisk() {
    File cache = folder.resolve("index").toFile();
    PlannerConfig config = PlannerConfig.defaults().withCacheDirectory(cache.toPath());
    ScanRequest scan = ScanRequest.where("region = 'eu'");
    try (ScanPlanner first = new ColumnarPlanner(config);
        ScanPlanner second = new ColumnarPlanner(config)) {
      assertThat(first.statistics().index()).isEqualTo(new Index(0, 0, 0, 0, 0, 0));
      first.plan(table, scan);
      first.plan(table, scan);
      second.plan(table, scan);

      long onDisk = Stream.of(cache.listFiles()).mapToLong(File::length).sum();
      Index cold = first.statistics().index();
      Index restarted = second.statistics().index();
      assertThat(cold.memoryBytes()).isBetween(1_000L, 1_000_000L);
      assertThat(cold).isEqualTo(new Index(2, 2, 2, 1, cold.memoryBytes(), onDisk));
      assertThat(restarted).isEqualTo(new Index(2, 0, 0, 1, restarted.memoryBytes(), onDisk));
    }
  }

  @Test
  void anIndexedTableIsPlannedWithoutStorageAndACommitCostsOnlyItsOwnFiles()
      throws InterruptedException {
    planner.index(table);
    fixture.deleteIn("eu");
    planner.index(fixture.counted());
    assertThat(fixture.opened).hasSize(2);

    fixture.opened.clear();
    assertThat(planner.plan(fixture.counted(), ScanRequest.where("id > 5")).tasks()).hasSize(234);
    assertThat(fixture.opened).isEmpty();
    assertThat(planner.statistics().index().misses()).isZero();
    assertThat(planner.statistics().index().decoded()).isEqualTo(4);
  }

  @Test
  void anInterruptEndsIndexing() {
    Thread.currentThread().interrupt();

    assertThatThrownBy(() -> planner.index(table)).isInstanceOf(InterruptedException.class);
    assertThat(planner.statistics().index().decoded()).isZero();
  }
}
