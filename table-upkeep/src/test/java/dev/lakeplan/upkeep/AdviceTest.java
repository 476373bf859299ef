package dev.lakeplan.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeplan.batch.Progress;
import dev.lakeplan.planner.ScanRequest;
import dev.lakeplan.planner.internal.ScanFacts;
import dev.lakeplan.upkeep.Advice.Cure;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class AdviceTest extends QueriesTestBase {

  static Stream<Arguments> workloads() {
    IntFunction<String> box = i -> BY_DAYS.apply(i) + " and " + BY_AMOUNTS.apply(i);
    IntFunction<String> five =
        i -> "id in (%d, %d, %d, %d, %d)".formatted(i, i + 900, i + 9_000, i + 20_000, i + 30_000);
    IntFunction<String> status = i -> "status = " + i % 3;
    return Stream.of(
        Arguments.of("index db.t --columns id", List.of(BY_ID)),
        Arguments.of("compact db.t --sort-by status", List.of(status)),
        Arguments.of("compact db.t --sort-by day", List.of(BY_DAYS)),
        Arguments.of("compact db.t --sort-by day;index db.t --columns id", List.of(BY_DAYS, five)),
        Arguments.of(
            "compact db.t --sort-by amount;index db.t --columns customer",
            List.of(BY_AMOUNTS, BY_CUSTOMER)),
        Arguments.of("compact db.t --z-order day,amount", List.of(BY_DAYS, BY_AMOUNTS, box)));
  }

  @Tag("slow")
  @ParameterizedTest(name = "{0}")
  @MethodSource("workloads")
  void whatFollowsIsWithinHalfOfTheEstimate(String commands, List<IntFunction<String>> shapes) {
    shuffled("lakeplan.upkeep.tune=true");
    Map<String, IntFunction<String>> byText = new HashMap<>();
    for (IntFunction<String> shape : shapes) {
      assertThat(scan(60, shape).files()).isGreaterThan(40);
      report().shapes().forEach(each -> byText.putIfAbsent(each.filter(), shape));
    }
    QueryReport before = report();
    assertThat(before.advice())
        .map(advice -> advice.command().replace("lakeplan ", ""))
        .containsExactly(commands.split(";"));
    long digest = rows.digest();

    assertThat(tune()).hasSize(1);
    assertThat(report().advice()).as("before any new scan").isEmpty();
    for (QueryShape shape : before.shapes()) {
      double actual = scan(60, byText.get(shape.filter())).bytes();
      assertThat(actual / shape.expected().bytes()).as(shape.filter()).isBetween(1 / 1.5, 1.5);
    }
    assertThat(report().advice()).isEmpty();
    assertThat(rows.digest()).isEqualTo(digest);
  }

  @Test
  void itSaysWhenNothingWouldHelp() {
    shuffled();
    scan(30, i -> "id is not null");
    scan(30, i -> "day > " + i);
    scan(30, i -> "status != 1");
    scan(30, i -> "id = " + i + " or status != 1");
    scan(30, i -> "id < 0");
    QueryReport report = report();
    assertThat(report.advice()).isEmpty();
    assertThat(report.shapes())
        .allMatch(shape -> shape.advice().isEmpty() && shape.expected() == null);
    assertThat(report.shapes().stream().map(QueryShape::cause).collect(Collectors.joining()))
        .contains(
            "Without a filter",
            "day matches about",
            "files for status != ?",
            "An OR",
            "Pruning works");
  }

  @Test
  void aRareShapeDoesNotWinTheOrderFromAFrequentOne() {
    shuffled();
    scan(200, BY_DAYS);
    scan(5, BY_AMOUNTS);
    QueryReport report = report();
    assertThat(report.advice()).map(Advice::columns).containsExactly(List.of("day"));
    assertThat(report.shapes()).map(QueryShape::scans).containsExactly(200L, 5L);
    assertThat(report.shapes().get(1).cause()).contains("other");
    assertThat(upkeep.health(open("db.t"), Progress.NONE).advice()).isEqualTo(report.advice());
  }

  @Test
  void smallFilesAndDeletesGetACompaction() {
    create("db.t").upsert(0, 30);
    scan(10, i -> "part = 1");
    assertThat(report().advice()).map(Advice::command).containsExactly("lakeplan compact db.t");
    QueryShape shape = report().shapes().get(0);
    assertThat(shape.cause()).contains("whole partitions", "delete files");
    upkeep.run(open("db.t"), Progress.NONE);
    assertThat(report().advice()).isEmpty();
    assertThat(scan(1, i -> "part = 1").files()).isEqualTo(shape.expected().files());
  }

  @Test
  void manifestsThatEachHoldEveryPartitionGetAnOrder() {
    Table table =
        create(
                "db.t",
                "commit.manifest.target-size-bytes=16000",
                "lakeplan.upkeep.tune=true",
                "lakeplan.upkeep.compact=false")
            .table();
    for (int commit = 0; commit < 20; commit++) {
      AppendFiles append = table.newFastAppend();
      for (int part = 0; part < 30; part++) {
        append.appendFile(
            DataFiles.builder(table.spec())
                .withPath(table.location() + "/" + UUID.randomUUID() + ".parquet")
                .withPartitionPath("part=" + part)
                .withFileSizeInBytes(512 << 20)
                .withRecordCount(1)
                .build());
      }
      append.commit();
    }
    scan(60, i -> "part = " + i % 30);
    assertThat(report().advice())
        .singleElement()
        .satisfies(
            advice -> {
              assertThat(advice.command())
                  .isEqualTo("lakeplan compact-manifests db.t --order partition-first");
              assertThat(advice.reason()).contains("opens 20 of 20 manifests", "about 1");
            });
    assertThat(tune()).singleElement().asString().startsWith("Sorted the manifests by part");
    table.refresh();
    ScanFacts after =
        ((ScanFacts.Source) planner.plan(table, ScanRequest.where("part = 7"))).facts();
    assertThat(after.planned().manifests()).isBetween(1L, 2L);
    assertThat(report().advice()).map(Advice::cure).doesNotContain(Cure.MANIFEST_ORDER);
  }
}
