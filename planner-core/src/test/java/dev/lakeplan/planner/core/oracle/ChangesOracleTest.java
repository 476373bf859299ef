package dev.lakeplan.planner.core.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeplan.planner.Filter;
import dev.lakeplan.planner.ScanPlanner;
import dev.lakeplan.planner.ScanRequest;
import dev.lakeplan.planner.SnapshotDiff;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import net.jqwik.api.AfterFailureMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.lifecycle.AddLifecycleHook;
import net.jqwik.api.lifecycle.AfterProperty;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;

/**
 * A snapshot's changes must be the difference between its plan and its parent's, on the histories
 * whose plans {@link IcebergOracleTest} judges. They have partitions of every type and transform.
 */
class ChangesOracleTest {
  private int changedFiles;

  @Property(
      tries = 20,
      seed = "5",
      afterFailure = AfterFailureMode.RANDOM_SEED,
      shrinking = ShrinkingMode.OFF)
  @AddLifecycleHook(RunSettings.class)
  void changesAreTheDifferenceOfTwoPlans(@ForAll long seed) throws IOException {
    Dice dice = new Dice(seed);
    History history = new History(dice);
    history.advance(14);
    Table table = history.table();
    try (Planners planners = new Planners(dice, dice.oneOf(2, 1000))) {
      for (Snapshot snapshot : history.snapshots()) {
        if (snapshot.parentId() != null && table.snapshot(snapshot.parentId()) != null) {
          List<Row> rows =
              history.contentsOf(snapshot).data().stream()
                  .flatMap(data -> data.rows().stream())
                  .toList();
          Expression filter =
              dice.percent(50)
                  ? Expressions.alwaysTrue()
                  : RandomFilter.of(dice, table, table.schema(), rows, true).asked();
          check(
              planners.in(dice.oneOf(Planners.State.WARM, Planners.State.STARVED)),
              table,
              snapshot,
              Filter.of(filter));
        }
      }
    }
  }

  @AfterProperty
  void someDeletesChanged() {
    assertThat(changedFiles).isPositive();
  }

  private void check(ScanPlanner planner, Table table, Snapshot snapshot, Filter filter) {
    ScanRequest.Builder scan = ScanRequest.builder().filter(filter);
    Map<String, Set<String>> files =
        byFile(planner.plan(table, scan.snapshot(snapshot.parentId()).build()).tasks());

    SnapshotDiff changes = planner.changes(table, snapshot.snapshotId(), filter).get();

    byFile(changes.removed())
        .forEach((file, deletes) -> assertThat(files.remove(file)).isEqualTo(deletes));
    for (SnapshotDiff.ChangedFile file : changes.changed()) {
      Set<String> after = deletesOf(file.after());
      assertThat(files.put(nameOf(file.after().file()), after))
          .isEqualTo(deletesOf(file.before()))
          .isNotEqualTo(after);
      changedFiles++;
    }
    byFile(changes.added())
        .forEach((file, deletes) -> assertThat(files.put(file, deletes)).isNull());
    assertThat(files)
        .as("%s where %s", snapshot, filter.expression())
        .isEqualTo(
            byFile(planner.plan(table, scan.snapshot(snapshot.snapshotId()).build()).tasks()));
  }

  private static Map<String, Set<String>> byFile(Iterable<FileScanTask> tasks) {
    Map<String, Set<String>> files = new HashMap<>();
    tasks.forEach(task -> files.put(nameOf(task.file()), deletesOf(task)));
    return files;
  }

  private static Set<String> deletesOf(FileScanTask task) {
    return task.deletes().stream()
        .map(file -> nameOf(file) + "@" + file.contentOffset())
        .collect(Collectors.toSet());
  }

  private static String nameOf(ContentFile<?> file) {
    return file.location() + "#" + file.dataSequenceNumber();
  }
}
