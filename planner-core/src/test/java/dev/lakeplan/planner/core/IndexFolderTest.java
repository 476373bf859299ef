package dev.lakeplan.planner.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeplan.planner.ScanPlanner;
import dev.lakeplan.planner.ScanRequest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The index on disk is only a cache: whatever happens to it, plans stay right. */
class IndexFolderTest extends PlannerTestBase {
  private static final int MANIFESTS = 12;
  private static final ScanRequest SCAN = ScanRequest.where("id >= 1000 and region = 'eu'");

  private Path cache;
  private List<Integer> expected;

  enum Damage {
    TORN(bytes -> Arrays.copyOf(bytes, bytes.length / 2)),
    EMPTY(bytes -> new byte[0]),
    ZEROED(bytes -> new byte[bytes.length]),
    OTHER_VERSION(bytes -> flipped(bytes, bytes.length - 8)),
    BAD_CONTENTS(bytes -> flipped(bytes, bytes.length - 20)),
    BAD_FIRST_CHUNK(bytes -> flipped(bytes, 3));

    private final UnaryOperator<byte[]> change;

    Damage(UnaryOperator<byte[]> change) {
      this.change = change;
    }

    static byte[] flipped(byte[] bytes, int at) {
      byte[] copy = bytes.clone();
      copy[at] ^= 1;
      return copy;
    }
  }

  @BeforeEach
  void fillTable() {
    cache = folder.resolve("index");
    for (int i = 0; i < MANIFESTS; i++) {
      fixture.append(200, "eu", "us");
    }
    expected = Fixture.numbers(planner.plan(table, SCAN).tasks());
    assertThat(expected).hasSize(1_150);
  }

  private PlannerConfig config() {
    return PlannerConfig.defaults().withCacheDirectory(cache);
  }

  /** Plans in a new planner, and returns how many manifests it read. */
  private int readsOfANewPlanner(PlannerConfig config) {
    try (ScanPlanner fresh = new ColumnarPlanner(config)) {
      return reads(fresh);
    }
  }

  private int reads(ScanPlanner any) {
    fixture.opened.clear();
    assertThat(Fixture.numbers(any.plan(fixture.counted(), SCAN).tasks())).isEqualTo(expected);
    return fixture.manifestReads();
  }

  private List<Path> files() throws IOException {
    try (Stream<Path> files = Files.list(cache)) {
      return files.sorted().toList();
    }
  }

  private long bytes() throws IOException {
    return files().stream().mapToLong(file -> file.toFile().length()).sum();
  }

  private void damageAll(Damage damage) throws IOException {
    for (Path file : files()) {
      Files.write(file, damage.change.apply(Files.readAllBytes(file)));
    }
  }

  @Test
  void aRestartReadsNoManifestAndACommitOnlyItsOwn() {
    assertThat(readsOfANewPlanner(config())).isEqualTo(MANIFESTS);
    assertThat(readsOfANewPlanner(config())).isZero();
    fixture.append(2, "a", "z");
    assertThat(readsOfANewPlanner(config())).isEqualTo(1);
  }

  @Test
  void aWarmPlanOpensNothingInStorage() {
    fixture.opened.clear();
    planner
        .plan(fixture.counted(), ScanRequest.where("amount > 1 and id < 77"))
        .tasks()
        .forEach(task -> {});
    assertThat(fixture.opened).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(Damage.class)
  void aDamagedFileIsRebuilt(Damage damage) throws IOException {
    readsOfANewPlanner(config());
    damageAll(damage);
    assertThat(readsOfANewPlanner(config())).isEqualTo(MANIFESTS);
    assertThat(readsOfANewPlanner(config())).isZero();
  }

  @Test
  void noFlippedBitChangesAPlan() throws IOException {
    readsOfANewPlanner(config());
    Random random = new Random(3);
    int rebuilt = 0;
    for (int round = 0; round < 10; round++) {
      for (Path file : files()) {
        byte[] bytes = Files.readAllBytes(file);
        Files.write(file, Damage.flipped(bytes, random.nextInt(bytes.length)));
      }
      rebuilt += readsOfANewPlanner(config());
    }
    assertThat(rebuilt).isGreaterThan(MANIFESTS * 5);
  }

  @Test
  void aFileUnderAnothersNameIsRebuilt() throws IOException {
    readsOfANewPlanner(config());
    Files.copy(files().get(0), files().get(1), StandardCopyOption.REPLACE_EXISTING);
    assertThat(readsOfANewPlanner(config())).isEqualTo(1);
  }

  @Test
  void filesMayBeDamagedOrDeletedUnderARunningPlanner() throws IOException {
    try (ScanPlanner running = new ColumnarPlanner(config())) {
      running.plan(table, ScanRequest.where("id < 0"));
      damageAll(Damage.ZEROED);
      for (Path file : files().subList(0, MANIFESTS / 2)) {
        Files.delete(file);
      }
      assertThat(reads(running)).isEqualTo(MANIFESTS);
      assertThat(reads(running)).isZero();
    }
  }

  @Test
  void theFolderStaysWithinItsLimitAndKeepsOtherFiles() throws IOException {
    readsOfANewPlanner(config());
    long limit = bytes() / 2;
    cache = Files.createDirectory(folder.resolve("small"));
    Path foreign = Files.createFile(cache.resolve("notes.txt"));
    Path abandoned = Files.write(cache.resolve("0".repeat(32) + ".index.1f.tmp"), new byte[10]);
    for (Path file : List.of(foreign, abandoned)) {
      Files.setLastModifiedTime(file, FileTime.fromMillis(0));
    }
    readsOfANewPlanner(config().withCacheBytes(limit));
    assertThat(bytes()).isBetween(limit / 4, limit);
    assertThat(files()).contains(foreign).doesNotContain(abandoned);
  }

  @Test
  void theLeastRecentlyUsedFileIsEvictedFirst() throws IOException {
    readsOfANewPlanner(config());
    long limit = bytes();
    for (Path file : files()) {
      Files.setLastModifiedTime(file, FileTime.fromMillis(0));
    }
    Table before = fixture.counted();
    ScanRequest newest = ScanRequest.builder().minRows(1).build();
    try (ScanPlanner first = new ColumnarPlanner(config())) {
      first.plan(before, newest);
    }
    for (int i = 0; i < 5; i++) {
      fixture.append(200, "x");
    }
    try (ScanPlanner second = new ColumnarPlanner(config().withCacheBytes(limit))) {
      assertThat(second.plan(table, ScanRequest.where("region = 'x'")).tasks()).hasSize(1_000);
    }
    assertThat(bytes()).isLessThanOrEqualTo(limit);
    fixture.opened.clear();
    try (ScanPlanner third = new ColumnarPlanner(config())) {
      third.plan(before, newest);
    }
    assertThat(fixture.manifestReads()).isZero();
  }

  @Test
  void aDiskThatTakesNothingOnlyCostsTheNextRestart() throws IOException {
    cache = Files.createFile(folder.resolve("file")).resolve("index");
    for (PlannerConfig config :
        List.of(config(), config().withCacheDirectory(folder.resolve("none")).withCacheBytes(0))) {
      try (ScanPlanner running = new ColumnarPlanner(config)) {
        assertThat(reads(running)).isEqualTo(MANIFESTS);
        assertThat(reads(running)).isZero();
      }
      assertThat(readsOfANewPlanner(config.withMemoryBytes(0))).isGreaterThanOrEqualTo(MANIFESTS);
    }
  }

  @Test
  void concurrentRequestsDecodeEachManifestOnce() throws Exception {
    try (ScanPlanner shared = new ColumnarPlanner(config())) {
      planTogether(List.of(shared));
    }
    assertThat(fixture.manifestReads()).isEqualTo(MANIFESTS);
  }

  @Test
  void plannersThatShareASmallFolderEvictEachOthersFilesAndStayRight() throws Exception {
    readsOfANewPlanner(config());
    PlannerConfig tight =
        config()
            .withCacheDirectory(folder.resolve("shared"))
            .withCacheBytes(bytes() / 3)
            .withMemoryBytes(20_000);
    fixture.opened.clear();
    try (ScanPlanner one = new ColumnarPlanner(tight);
        ScanPlanner other = new ColumnarPlanner(tight)) {
      planTogether(List.of(one, other));
    }
    assertThat(fixture.manifestReads()).isGreaterThan(2 * MANIFESTS);
  }

  private void planTogether(List<ScanPlanner> planners) throws Exception {
    int threads = 8;
    ExecutorService pool = Executors.newFixedThreadPool(threads);
    CyclicBarrier start = new CyclicBarrier(threads);
    List<Callable<List<Integer>>> plans = new ArrayList<>();
    for (int i = 0; i < threads; i++) {
      ScanPlanner any = planners.get(i % planners.size());
      plans.add(
          () -> {
            start.await();
            return Fixture.numbers(any.plan(fixture.counted(), SCAN).tasks());
          });
    }
    try {
      for (Future<List<Integer>> plan : pool.invokeAll(plans)) {
        assertThat(plan.get()).isEqualTo(expected);
      }
    } finally {
      pool.shutdownNow();
    }
  }
}
