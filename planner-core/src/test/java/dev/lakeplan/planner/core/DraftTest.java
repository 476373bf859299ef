package dev.lakeplan.planner.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lakeplan.planner.Filter;
import dev.lakeplan.planner.ScanPlan;
import dev.lakeplan.planner.ScanPlanner;
import dev.lakeplan.planner.ScanRequest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A first scan decodes only its own columns. Nothing but the time that it takes may show that. */
class DraftTest extends PlannerTestBase {
  private static final int COLUMNS = 70;
  private static final int MANIFESTS = 4;
  private static final int FILES = 150;

  private final Random random = new Random(20);
  private Path cache;

  @BeforeEach
  void fillTable() {
    cache = folder.resolve("index");
    Schema schema =
        new Schema(
            IntStream.rangeClosed(1, COLUMNS)
                .mapToObj(id -> Types.NestedField.optional(id, "c" + id, Types.LongType.get()))
                .toList());
    use(new Fixture(folder, 2, schema, PartitionSpec.unpartitioned()));
    for (int manifest = 0; manifest < MANIFESTS; manifest++) {
      AppendFiles append = table.newFastAppend();
      for (int file = 0; file < FILES; file++) {
        append.appendFile(
            DataFiles.builder(table.spec())
                .withPath("/" + (manifest * FILES + file) + ".parquet")
                .withFileSizeInBytes(1)
                .withMetrics(metrics())
                .build());
      }
      append.commit();
    }
  }

  /**
   * Counts of every length that a number can have. Some are missing, and all of the last column's.
   */
  private Metrics metrics() {
    Map<Integer, Long> sizes = new HashMap<>();
    Map<Integer, Long> nulls = new HashMap<>();
    Map<Integer, ByteBuffer> lower = new HashMap<>();
    Map<Integer, ByteBuffer> upper = new HashMap<>();
    for (int id = 1; id < COLUMNS; id++) {
      if (random.nextInt(20) > 0) {
        long least = random.nextInt(1_000_000);
        sizes.put(id, random.nextLong() >>> random.nextInt(1, 64));
        nulls.put(id, (long) random.nextInt(2));
        lower.put(id, Conversions.toByteBuffer(Types.LongType.get(), least));
        upper.put(
            id, Conversions.toByteBuffer(Types.LongType.get(), least + random.nextInt(300_000)));
      }
    }
    return new Metrics(10L, sizes, null, nulls, null, lower, upper);
  }

  private ScanPlanner onDisk() {
    return new ColumnarPlanner(
        PlannerConfig.defaults().withBatchSize(100).withCacheDirectory(cache));
  }

  private void assertPlansAlike(ScanPlanner drafting, int column, int statsColumn)
      throws IOException {
    ScanRequest scan =
        ScanRequest.builder()
            .filter(Filter.parse("c%d = %d".formatted(column, random.nextInt(1_000_000))))
            .statsFields(List.of("c" + statsColumn))
            .build();
    ScanPlan plan = drafting.plan(fixture.counted(), scan);
    ScanPlan expected = planner.plan(table, scan);
    assertThat(Fixture.json(plan)).isEqualTo(Fixture.json(expected));
    assertThat(Fixture.numbers(plan.tasks()))
        .isNotEmpty()
        .isEqualTo(Fixture.numbers(expected.tasks()));
  }

  /** A draft holds its manifest, and so Avro's magic number. */
  private List<Path> drafts() throws IOException {
    List<Path> drafts = new ArrayList<>();
    try (Stream<Path> files = Files.list(cache)) {
      for (Path file : files.filter(each -> each.toString().endsWith(".index")).toList()) {
        if (Files.readString(file, StandardCharsets.ISO_8859_1).contains("avro.schema")) {
          drafts.add(file);
        }
      }
    }
    return drafts;
  }

  /** Leaves drafts on disk. The planner is closed before it can have finished them all. */
  private void draft() throws IOException {
    try (ScanPlanner first = onDisk()) {
      first.plan(table, ScanRequest.where("c1 = 5"));
    }
    assertThat(drafts()).isNotEmpty();
  }

  @Test
  void scansOfAnyColumnsGetTheSamePlansAndReadEachManifestOnce() throws IOException {
    for (int round = 0; round < 12; round++) {
      cache = folder.resolve("index-" + round);
      fixture.opened.clear();
      for (int restart = 0; restart < 2; restart++) {
        try (ScanPlanner drafting = onDisk()) {
          for (int scans = random.nextInt(1, 3); scans > 0; scans--) {
            assertPlansAlike(drafting, 1 + random.nextInt(COLUMNS), 1 + random.nextInt(COLUMNS));
          }
        }
      }
      assertThat(fixture.manifestReads()).isEqualTo(MANIFESTS);
    }
  }

  @Test
  void draftsAreFinishedInTheBackgroundUnderScansThatHoldThem() throws IOException {
    draft();
    try (ScanPlanner second = onDisk()) {
      assertPlansAlike(second, 1, 1);

      await().atMost(Duration.ofMinutes(1)).until(() -> drafts().isEmpty());

      assertPlansAlike(second, 2, 1);
    }
    assertThat(fixture.manifestReads()).isZero();
  }

  @Test
  void indexingATableFinishesItsDrafts() throws Exception {
    draft();
    try (ScanPlanner second = onDisk()) {
      second.index(fixture.counted());
    }

    assertThat(drafts()).isEmpty();
    assertThat(fixture.manifestReads()).isZero();
  }

  @Test
  void aDraftWhoseManifestIsDamagedIsFinishedFromStorage() throws IOException {
    draft();
    List<Path> drafts = drafts();
    for (Path file : drafts) {
      byte[] bytes = Files.readAllBytes(file);
      Files.write(file, IndexFolderTest.Damage.flipped(bytes, bytes.length - 5_000));
    }

    try (ScanPlanner second = onDisk()) {
      assertPlansAlike(second, 3, 4);
    }

    assertThat(fixture.manifestReads()).isEqualTo(drafts.size());
  }
}
