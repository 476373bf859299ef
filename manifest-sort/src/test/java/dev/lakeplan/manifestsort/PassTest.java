package dev.lakeplan.manifestsort;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakeplan.batch.InvalidOptionsException;
import dev.lakeplan.batch.Progress;
import dev.lakeplan.manifestsort.iceberg.IcebergManifests;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.ManifestEvaluator;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PassTest extends CompactorTestBase {
  @Test
  void theOrdinaryPassMergesSmallManifestsInTheirOrderAndThenRests() {
    Events events = daily(2, 6, 3);
    List<String> inOrder = paths(events);
    assertThat(run(events, ORDINARY).after().orElseThrow().manifests()).isOne();
    assertThat(paths(events)).isEqualTo(inOrder);
    assertNoOp(events, ORDINARY);
    assertThat(run(events, ORDINARY.withForce()).rewrittenManifests()).isOne();
  }

  private static List<String> paths(Events events) {
    List<String> paths = new ArrayList<>();
    events
        .manifests()
        .forEach(
            manifest ->
                ManifestFiles.read(manifest, events.table().io(), events.table().specs())
                    .forEach(file -> paths.add(file.location())));
    return paths;
  }

  private void assertNoOp(Events events, PassRequest request) {
    Set<String> before = events.metadataFiles();
    assertThat(run(events, request).snapshotId()).isEmpty();
    assertThat(events.metadataFiles()).isEqualTo(before);
  }

  @Test
  void anOrderIsForOneCallAndLeavesOneRunOfFullManifests() {
    Events events = daily(2, 12, 300);
    Map<String, String> properties = events.table().properties();
    assertNoOp(events, ORDINARY);
    assertNoOp(events, BUCKET_FIRST.withDryRun());
    assertThat(run(events, BUCKET_FIRST.withDryRun()).rewrittenManifests()).isEqualTo(12);

    PassReport report = run(events, BUCKET_FIRST);
    assertThat(report.before().runs()).isEqualTo(12);
    assertThat(report.after().orElseThrow().runs()).isOne();
    assertThat(report.after().orElseThrow().smallManifests()).isLessThanOrEqualTo(1);
    assertThat(events.manifests()).allMatch(manifest -> manifest.length() <= TARGET);
    ManifestEvaluator oneUser =
        ManifestEvaluator.forRowFilter(Expressions.equal("user", 7L), events.table().spec(), true);
    assertThat(events.manifests().stream().filter(oneUser::eval).count())
        .isBetween(1L, events.manifests().size() / Events.BUCKETS + 2L);
    assertThat(events.table().properties()).isEqualTo(properties);

    assertNoOp(events, ORDINARY);
    assertNoOp(
        events
            .set("manifest-sort.enabled", "true")
            .set("manifest-sort.order", "bucket-first")
            .set("manifest-sort.full-threshold-size", "1"),
        ORDINARY);
    assertThat(
            run(events.set("manifest-sort.order", "partition-first"), ORDINARY)
                .after()
                .orElseThrow()
                .runs())
        .isOne();
  }

  @Test
  void aColumnOrderClustersThatColumnsBounds() {
    Events events = daily(2, 5, 300);
    assertThat(run(events, ORDINARY.withOrder("column:id")).after().orElseThrow().runs()).isOne();
    List<Long> ids = new ArrayList<>();
    events
        .manifests()
        .forEach(
            manifest ->
                ManifestFiles.read(manifest, events.table().io(), events.table().specs())
                    .forEach(
                        file ->
                            ids.add(
                                Conversions.fromByteBuffer(
                                    Types.LongType.get(), file.lowerBounds().get(1)))));
    assertThat(ids).hasSize(1_500).isSorted();
    assertNoOp(
        events.set("manifest-sort.enabled", "true").set("manifest-sort.order", "column:id"),
        ORDINARY);
  }

  @Test
  void sortingWaitsForAFifthRunAndThenSparesTheLargest() {
    Events events =
        daily(2, 10, 300)
            .set("manifest-sort.enabled", "true")
            .set("manifest-sort.order", "bucket-first");
    run(events, ORDINARY.withForce());
    List<ManifestFile> sorted = events.manifests();
    IntStream.range(10, 13).forEach(day -> events.append(random, 300, day, 1));
    assertNoOp(events, ORDINARY);
    events.append(random, 300, 13, 1);
    assertThat(run(events, ORDINARY).after().orElseThrow().runs()).isBetween(2, 4);
    assertThat(events.manifests()).containsAll(sorted);
  }

  @Test
  void smallManifestsThatReachTheThresholdStartAFullPass() {
    Events events =
        daily(2, 3, 300)
            .set("manifest-sort.enabled", "true")
            .set("manifest-sort.order", "bucket-first");
    IntStream.range(3, 7).forEach(day -> events.append(random, 5, day, 1));
    assertThat(run(events, ORDINARY.withDryRun()).rewrittenManifests()).isEqualTo(4);
    assertThat(
            run(events, ORDINARY.withOption("manifest-sort.full-threshold-size", "10 kb"))
                .rewrittenManifests())
        .isEqualTo(7);
  }

  @ParameterizedTest
  @CsvSource({"bucket-first,1,5", "partition-first,1,5", "column:id,1,4", "bucket-first,40 kb,12"})
  void repeatedPassesWithASmallBudgetReachTheLayoutAndStop(
      String order, String budget, int manifests) {
    Events events = Events.create(warehouse, 2, TARGET);
    IntStream.range(0, manifests)
        .forEach(i -> events.append(random, 50 + random.nextInt(300), 0, 20));
    Map<String, String> files = events.files();
    PassRequest request = ORDINARY.withOrder(order).withMaxRewriteSize(budget);
    PassReport report = run(events, request);
    assertThat(report.budgetReached()).isTrue();
    assertThat(report.rewrittenManifests()).isBetween(2, manifests - 1);
    for (int passes = 0; report.snapshotId().isPresent(); passes++) {
      assertThat(passes).isLessThan(60);
      report = run(events, request);
    }
    assertThat(report.before().runs()).isOne();
    assertThat(report.before().smallManifests()).isLessThanOrEqualTo(1);
    assertThat(events.files()).isEqualTo(files);
  }

  @Test
  void theOrdinaryPassProgressesOnOverlappingManifestsWithABudgetOfOneByte() {
    Events events =
        daily(2, 7, 300)
            .set("manifest-sort.enabled", "true")
            .set("manifest-sort.order", "bucket-first");
    PassReport report = run(events, ORDINARY.withMaxRewriteSize("1"));
    for (int passes = 0; report.snapshotId().isPresent(); passes++) {
      assertThat(passes).isLessThan(60);
      report = run(events, ORDINARY.withMaxRewriteSize("1"));
    }
    assertThat(report.before().runs()).isLessThanOrEqualTo(4);
  }

  @Test
  void mistakesAreNamedBeforeAnythingIsWritten() {
    Events events = daily(2, 2, 3);
    Set<String> before = events.metadataFiles();
    Map<Supplier<PassRequest>, String> mistakes =
        Map.of(
            () -> ORDINARY.withOrder("z-order"), "bucket-first, column:NAME, partition-first",
            () -> ORDINARY.withOrder("column"), "column:NAME",
            () -> ORDINARY.withOrder("column:nope"), "no column 'nope'",
            () -> ORDINARY.withMaxRewriteSize("lots"), "max-rewrite-size: expected a size",
            () -> ORDINARY.withOption("manifest-sort.enable", "true"), "manifest-sort.enabled",
            () -> BUCKET_FIRST.withOption("manifest-sort.enabled", "false"), "Contradictory",
            () -> BUCKET_FIRST.withOption("manifest-sort.force-rewrite", "false"), "Contradictory",
            () -> BUCKET_FIRST.withOption("manifest-sort.order", "partition-first"),
                "Contradictory");
    mistakes.forEach(
        (request, message) ->
            assertThatThrownBy(() -> run(events, request.get()))
                .isInstanceOf(InvalidOptionsException.class)
                .hasMessageContaining(message));
    assertThat(events.metadataFiles()).isEqualTo(before);

    Events plain =
        new Events(
            warehouse.tables().createTable(TableIdentifier.of("db", "plain"), Events.SCHEMA));
    assertThatThrownBy(() -> run(plain, BUCKET_FIRST))
        .hasMessageContainingAll("db.plain", "no bucket");
    assertThat(run(plain, ORDINARY.withForce()).before().manifests()).isZero();
  }

  @Test
  void aSavedForceIsObeyedWithAWarning() {
    PassReport report = run(daily(2, 1, 3).set("manifest-sort.force-rewrite", "true"), ORDINARY);
    assertThat(report.snapshotId()).isPresent();
    assertThat(report.warnings()).singleElement().asString().contains("force-rewrite", "one call");
  }

  @Test
  void anInspectionCountsWhatIcebergWouldOpenAndAdvisesUntilThatIsDone() {
    Events events = daily(2, 20, 300);
    Inspection before = compactor.inspect(IcebergManifests.of(events.table()), Progress.NONE);
    assertThat(before.dataFiles())
        .isEqualTo(new Inspection.Files(6_000, 600_000, 6_000, 512 << 20));
    assertThat(before.axes()).extracting(Inspection.Axis::shareOpened).containsExactly(0.05, 1.0);
    assertThat(before.advice())
        .extracting(Inspection.Advice::order)
        .containsExactly(Optional.of("bucket-first"));

    run(events, BUCKET_FIRST);
    Inspection after = compactor.inspect(IcebergManifests.of(events.table()), Progress.NONE);
    long opened =
        IntStream.range(0, Events.BUCKETS)
            .mapToObj(
                bucket ->
                    ManifestEvaluator.forPartitionFilter(
                        Expressions.equal("user_bucket", bucket), events.table().spec(), true))
            .mapToLong(reader -> events.manifests().stream().filter(reader::eval).count())
            .sum();
    assertThat(after.axes().get(1).shareOpened())
        .isEqualTo((double) opened / Events.BUCKETS / events.manifests().size());
    assertThat(after.axes().get(1).extents()).extracting(Inspection.Extent::from).isSorted();
    assertThat(after.advice())
        .extracting(Inspection.Advice::order)
        .doesNotContain(Optional.of("bucket-first"));
  }
}
