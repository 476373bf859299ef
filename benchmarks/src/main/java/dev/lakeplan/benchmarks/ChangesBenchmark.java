package dev.lakeplan.benchmarks;

import dev.lakeplan.lookahead.SnapshotStream;
import dev.lakeplan.lookahead.StreamOptions;
import dev.lakeplan.lookahead.iceberg.IcebergLogs;
import dev.lakeplan.planner.ScanPlanner;
import dev.lakeplan.planner.core.ColumnarPlanner;
import dev.lakeplan.planner.core.PlannerConfig;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;

/**
 * Finds the data files that one commit to a million files has touched. The peer reads the commit's
 * own manifests, and is told the day of its deletes, so that it has only that day to plan.
 */
final class ChangesBenchmark {
  private static final int WARM_UP_COMMITS = 20;

  private final Table table;
  private final SyntheticFiles files;
  private final SnapshotStream<FileScanTask> stream;
  private final int rounds;
  private int day;

  private ChangesBenchmark(
      Table table, Shape shape, SnapshotStream<FileScanTask> stream, int rounds) {
    this.table = table;
    this.files = new SyntheticFiles(table, shape);
    this.stream = stream;
    this.rounds = rounds;
  }

  static void run(Bench bench) {
    SyntheticTable copy = bench.table(Shape.STANDARD).scratchCopy();
    Table table = copy.load();
    table.updateProperties().set(TableProperties.FORMAT_VERSION, "3").commit();
    Report.start(
        "One commit's changes: " + copy.describe(),
        "Commit",
        "Data files",
        "Peer",
        "Lakeplan",
        "Faster by");
    try (ScanPlanner planner = new ColumnarPlanner(PlannerConfig.defaults());
        SnapshotStream<FileScanTask> stream =
            SnapshotStream.open(
                new IcebergLogs(planner).of(table),
                StreamOptions.defaults().withEmitChanges(true))) {
      ChangesBenchmark suite =
          new ChangesBenchmark(
              table, bench.sized(Shape.VECTORS), stream, Math.max(9, bench.rounds()));
      suite.row("Deletion vectors in one day", suite::addVectors);
      suite.row("An equality delete in one partition", suite::addEqualityDelete);
      suite.row(
          "Removing one file",
          () -> table.newDelete().deleteFile(suite.files.day(suite.day).get(0)).commit());
    }
  }

  private void addVectors() {
    RowDelta delta = table.newRowDelta().validateFromSnapshot(table.currentSnapshot().snapshotId());
    files.vectors(day).forEach(delta::addDeletes);
    delta.commit();
  }

  private void addEqualityDelete() {
    table
        .newRowDelta()
        .addDeletes(
            FileMetadata.deleteFileBuilder(table.spec())
                .ofEqualityDeletes(2)
                .withPath(table.location() + "/data/" + day + "-deletes.parquet")
                .withPartition(files.day(day).get(0).partition())
                .withFileSizeInBytes(1_000)
                .withRecordCount(10)
                .build())
        .commit();
  }

  /** Each commit is to another day, so Lakeplan has not seen that day's manifest either. */
  private void row(String label, Runnable commit) {
    List<Timed> peer = new ArrayList<>();
    List<Timed> ours = new ArrayList<>();
    for (int i = 0; i < WARM_UP_COMMITS + rounds; i++, day++) {
      commit.run();
      ours.add(timed(this::byLakeplan));
      peer.add(timed(this::byIceberg));
    }
    Samples theirs = new Samples(peer.subList(WARM_UP_COMMITS, peer.size()));
    Samples mine = new Samples(ours.subList(WARM_UP_COMMITS, ours.size())).agreeingWith(theirs);
    Report.row(
        label,
        Report.count(mine.files()),
        Report.time(theirs),
        Report.time(mine),
        Report.ratio(theirs, mine));
  }

  private static Timed timed(Consumer<List<Answer>> reader) {
    long start = System.nanoTime();
    List<Answer> touched = new ArrayList<>();
    reader.accept(touched);
    return new Timed(
        System.nanoTime() - start, touched.stream().reduce(Answer.EMPTY, Answer::plus));
  }

  private void byLakeplan(List<Answer> touched) {
    stream.next(
        Duration.ZERO,
        event -> {},
        change -> {
          change.files().removed().forEach(task -> touched.add(Answer.of(task)));
          change.files().changed().forEach(file -> touched.add(Answer.of(file.after())));
        });
  }

  private void byIceberg(List<Answer> touched) {
    table.refresh();
    SnapshotChanges changes = SnapshotChanges.builderFor(table).build();
    changes.removedDataFiles().forEach(file -> touched.add(Answer.of(file.location(), List.of())));
    Set<String> added = new HashSet<>();
    changes.addedDeleteFiles().forEach(file -> added.add(file.location()));
    if (added.isEmpty()) {
      return;
    }
    Expression ofDay = Expressions.equal(Expressions.day("ts"), SyntheticFiles.FIRST_DAY + day);
    try (CloseableIterable<FileScanTask> tasks = table.newScan().filter(ofDay).planFiles()) {
      for (FileScanTask task : tasks) {
        if (task.deletes().stream().anyMatch(deletes -> added.contains(deletes.location()))) {
          touched.add(Answer.of(task));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
