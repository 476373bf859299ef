package dev.lakeplan.paimon;

import static dev.lakeplan.paimon.PaimonFixture.deletion;
import static dev.lakeplan.paimon.PaimonFixture.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakeplan.fileio.Location;
import dev.lakeplan.format.SplitPlan;
import dev.lakeplan.format.SplitRequest;
import dev.lakeplan.planner.Filter;
import dev.lakeplan.planner.InvalidScanException;
import dev.lakeplan.planner.PruningReport;
import dev.lakeplan.planner.UnsupportedScanException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.schema.SchemaChange;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SplitPlannerTest {
  private static final String AVRO = "file.format=avro";

  @TempDir private Path folder;

  private static SplitPlan plan(PaimonFixture table, String filter, @Nullable String snapshot) {
    return table
        .open()
        .plan(new SplitRequest(Filter.parse(filter), Optional.ofNullable(snapshot), true, true));
  }

  private static List<SplitPlan.DataFile> files(SplitPlan plan) {
    return plan.splits().stream().flatMap(split -> split.files().stream()).toList();
  }

  /** The files that each stage removed, where it removed any. */
  private static Map<String, Long> removed(SplitPlan plan) {
    return plan.explain().orElseThrow().stages().stream()
        .filter(stage -> stage.removed().files() > 0)
        .collect(Collectors.toMap(PruningReport.Stage::name, stage -> stage.removed().files()));
  }

  private static void alter(PaimonFixture table, SchemaChange change) throws Exception {
    table.catalog.alterTable(Identifier.create("db", "t"), change, false);
  }

  @Test
  void theFunnelAccountsForEveryFile() throws Exception {
    PaimonFixture table = PaimonFixture.append(folder, AVRO, "bucket=2", "bucket-key=id");
    table.write(row(3, 1, "a"));
    table.write(row(1, 1, "z"));
    table.write(
        LongStream.range(0, 20)
            .<InternalRow>mapToObj(id -> row((int) id / 10 + 1, id, "a"))
            .toList());

    SplitPlan plan = plan(table, "day = 1 and id = 1 and name = 'a'", null);

    assertThat(plan.splits())
        .singleElement()
        .extracting(SplitPlan.Split::partition)
        .isEqualTo("day=1");
    SplitPlan.DataFile file = files(plan).get(0);
    assertThat(Path.of(Location.of(file.filePath()).path())).hasSize(file.fileSizeInBytes());
    assertThat(removed(plan))
        .isEqualTo(
            Map.of(
                "manifest partition and bucket ranges", 1L,
                "file partition values", 2L,
                "file buckets", 1L,
                "file column statistics", 1L));
    PruningReport report = plan.explain().orElseThrow();
    assertThat(report.total().manifests()).isEqualTo(3);
    assertThat(report.total().files()).isEqualTo(6);
    assertThat(report.planned()).isEqualTo(new PruningReport.Amount(1, 1, file.fileSizeInBytes()));
  }

  @Test
  void aFileThatOverwritesAMatchIsInTheSameSplit() throws Exception {
    PaimonFixture table = PaimonFixture.keyed(folder, AVRO, "bucket=1", "write-only=true");
    table.write(row(1, 1, "old"), row(2, 1, "other"));
    table.write(row(1, 1, "new"));

    assertThat(plan(table, "name = 'old'", null).splits())
        .singleElement()
        .satisfies(split -> assertThat(split.merged()).isTrue())
        .satisfies(split -> assertThat(split.files()).hasSize(2));
  }

  @Test
  void deletionVectorsComeWithTheirFilesAndUncompactedFilesAreExplained() throws Exception {
    PaimonFixture table =
        PaimonFixture.keyed(folder, AVRO, "bucket=1", "deletion-vectors.enabled=true");
    table.write(
        LongStream.range(0, 2_000).<InternalRow>mapToObj(id -> row(1, id, "n" + id)).toList());
    table.write(deletion(1, 5), deletion(1, 6));
    alter(table, SchemaChange.setOption("write-only", "true"));
    table.write(row(1, 9_000, "late"));

    SplitPlan plan = plan(table, "true", null);

    SplitPlan.DeletionVector vector = files(plan).get(0).deletionVector().orElseThrow();
    assertThat(vector.recordCount()).hasValue(2);
    assertThat(Path.of(Location.of(vector.filePath()).path())).exists();
    assertThat(removed(plan)).isEqualTo(Map.of("files unread until compacted", 1L));
    assertThat(table.rows()).hasSize(1_998);
  }

  @Test
  void thePastHasItsOwnColumnNamesAndABranchItsNewest() throws Exception {
    PaimonFixture table = PaimonFixture.append(folder, AVRO);
    table.write(row(1, 1, "a"));
    table.table().createTag("first", 1);
    table.table().createBranch("side", "first");
    table.write(row(1, 2, "a"));
    alter(table, SchemaChange.renameColumn("name", "title"));
    alter(table, SchemaChange.setOption("scan.snapshot-id", "1"));

    assertThat(files(plan(table, "title = 'a'", null))).hasSize(2);
    assertThat(files(plan(table, "title = 'a'", "main"))).hasSize(2);
    assertThat(files(plan(table, "name = 'a'", "2"))).hasSize(2);
    assertThat(files(plan(table, "name = 'a'", "side"))).hasSize(1);
    assertThat(plan(table, "name = 'a'", "first").snapshotId()).hasValue(1);
    assertThatThrownBy(() -> plan(table, "title = 'a'", "first"))
        .hasMessageContaining("Unknown column");
    assertThatThrownBy(() -> plan(table, "true", "frist"))
        .hasMessageContaining("Did you mean first?");
    assertThatThrownBy(() -> plan(table, "true", "3")).isInstanceOf(InvalidScanException.class);

    alter(table, SchemaChange.setOption("scan.fallback-branch", "side"));
    assertThatThrownBy(() -> plan(table, "true", null))
        .isInstanceOf(UnsupportedScanException.class)
        .hasMessageContaining("scan.fallback-branch");
  }

  @Test
  void aTableWithoutSnapshotsHasAnEmptyPlanButStillChecksTheFilter() throws Exception {
    PaimonFixture table = PaimonFixture.append(folder);

    SplitPlan plan = plan(table, "id = 1", null);

    assertThat(plan.snapshotId()).isEmpty();
    assertThat(plan.splits()).isEmpty();
    assertThatThrownBy(() -> plan(table, "di = 1", null)).isInstanceOf(InvalidScanException.class);
  }
}
