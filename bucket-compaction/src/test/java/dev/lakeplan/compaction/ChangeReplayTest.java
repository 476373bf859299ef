package dev.lakeplan.compaction;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeplan.lookahead.ChangeEvent;
import dev.lakeplan.lookahead.SnapshotStream;
import dev.lakeplan.lookahead.Start;
import dev.lakeplan.lookahead.StreamEvent;
import dev.lakeplan.lookahead.StreamOptions;
import dev.lakeplan.lookahead.iceberg.IcebergLogs;
import dev.lakeplan.lookahead.spi.Commit;
import dev.lakeplan.lookahead.spi.FileChanges;
import dev.lakeplan.lookahead.spi.FileChanges.DeleteChange;
import dev.lakeplan.lookahead.spi.FileSummary;
import dev.lakeplan.lookahead.spi.FollowedTable;
import dev.lakeplan.manifestsort.ManifestCompactor;
import dev.lakeplan.manifestsort.PassRequest;
import dev.lakeplan.manifestsort.iceberg.IcebergManifests;
import dev.lakeplan.planner.Filter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericDeleteFilter;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * A reader that knows only the events of a stream must have the table's rows after each commit of a
 * seeded history. It never hears of the compactions, which replace the files that it has seen.
 */
class ChangeReplayTest {
  private static final Schema SCHEMA =
      new Schema(
          Types.NestedField.required(1, "id", Types.IntegerType.get()),
          Types.NestedField.required(2, "part", Types.StringType.get()),
          Types.NestedField.required(3, "version", Types.IntegerType.get()));
  private static final int STEPS = 30;

  @TempDir private Path folder;
  private Random random;
  private Lake lake;
  private Table table;
  private TableWriter writer;

  static LongStream seeds() {
    long first = Long.getLong("replay.seed", 0);
    return LongStream.range(first, first + Integer.getInteger("replay.tries", 4));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void replayGivesTheRowsOfEachCommit(long seed) {
    random = new Random(seed * 0x9E3779B97F4A7C15L);
    try (Lake opened = new Lake(folder, 2 + (int) (seed % 2), SCHEMA)) {
      lake = opened;
      table = lake.table;
      writer = new TableWriter(table, random, this::row);
      writeHistory(seed % 3 == 0);
      Map<Long, List<Record>> expected = new HashMap<>();
      for (Snapshot snapshot : table.snapshots()) {
        expected.put(
            snapshot.snapshotId(),
            all(IcebergGenerics.read(table).useSnapshot(snapshot.snapshotId()).build()));
      }
      int bound = random.nextInt(30);
      StreamOptions options =
          StreamOptions.defaults().withEmitChanges(true).withStart(Start.At.EARLIEST);

      List<Long> told = new Replay("", row -> true, expected).run(options.withLookahead(4, 2));
      new Replay("part = 'p1'", row -> row.get(1).equals("p1"), expected).run(options);
      new Replay("id < " + bound, row -> (int) row.get(0) < bound, expected)
          .run(options.withCatchUp(true));

      assertThat(told)
          .containsExactlyElementsOf(
              all(table.snapshots()).stream()
                  .filter(snapshot -> !snapshot.operation().equals(DataOperations.REPLACE))
                  .map(Snapshot::snapshotId)
                  .toList());
    }
  }

  private Record row(int id) {
    return GenericRecord.create(SCHEMA)
        .copy("id", id, "part", "p" + id % 3, "version", random.nextInt(3));
  }

  private void writeHistory(boolean upgrades) {
    table
        .updateProperties()
        .set(TableProperties.MANIFEST_MIN_MERGE_COUNT, "" + (2 + random.nextInt(20)))
        .commit();
    int partitionAt = random.nextInt(STEPS / 2);
    for (int step = 0; step < STEPS; step++) {
      if (step == partitionAt) {
        table.updateSpec().addField("part").commit();
      }
      if (upgrades && step == STEPS / 2) {
        table.updateProperties().set(TableProperties.FORMAT_VERSION, "3").commit();
      }
      List<FileScanTask> files = TableWriter.tasksOf(table);
      if (files.isEmpty()) {
        writer.append(12, FileFormat.PARQUET);
      } else {
        change(files.get(random.nextInt(files.size())));
      }
    }
  }

  private void change(FileScanTask any) {
    switch (random.nextInt(14)) {
      case 0, 1 -> writer.append(1 + random.nextInt(12), FileFormat.PARQUET);
      case 2 -> writer.make(TableWriter.Change.UPSERT);
      case 3 -> writer.make(TableWriter.Change.EQUALITY_DELETE);
      case 4, 5, 6 -> writer.make(TableWriter.Change.POSITION_DELETE);
      case 7 -> writer.upsertTwice();
      case 8, 9 -> writer.copyOnWrite(any, rowsOf(any));
      case 10 -> table.newDelete().deleteFile(any.file()).commit();
      case 11 -> lake.compact(CompactRequest.defaults().withForce());
      case 12 ->
          new ManifestCompactor()
              .run(IcebergManifests.of(table), PassRequest.ordinary().withForce());
      // No engine does this, but Iceberg allows it. Deleted rows come back.
      default ->
          any.deletes().stream()
              .findFirst()
              .ifPresent(deletes -> table.newRowDelta().removeDeletes(deletes).commit());
    }
  }

  private List<Record> rowsOf(FileScanTask task) {
    GenericDeleteFilter deletes = new GenericDeleteFilter(table.io(), task, SCHEMA, SCHEMA);
    CloseableIterable<Record> stored =
        FormatModelRegistry.readBuilder(
                FileFormat.PARQUET, Record.class, table.io().newInputFile(task.file()))
            .project(deletes.requiredSchema())
            .build();
    return all(deletes.filter(stored)).stream()
        .map(
            row ->
                GenericRecord.create(SCHEMA)
                    .copy("id", row.get(0), "part", row.get(1), "version", row.get(2)))
        .toList();
  }

  private static <T> List<T> all(Iterable<T> items) {
    return StreamSupport.stream(items.spliterator(), false).toList();
  }

  private static String text(Record row) {
    return row.get(0) + "/" + row.get(1) + "/" + row.get(2);
  }

  /** One reader, who keeps the rows that match its filter. */
  private final class Replay {
    private final String filter;
    private final Predicate<Record> matches;
    private final Map<Long, List<Record>> expected;
    private final FollowedTable<FileScanTask> log;
    private final List<String> rows = new ArrayList<>();
    private final List<Long> told = new ArrayList<>();

    Replay(String filter, Predicate<Record> matches, Map<Long, List<Record>> expected) {
      this.filter = filter;
      this.matches = matches;
      this.expected = expected;
      this.log =
          new IcebergLogs(lake.planner)
              .of(
                  table,
                  "main",
                  filter.isEmpty() ? Filter.of(Expressions.alwaysTrue()) : Filter.parse(filter));
    }

    List<Long> run(StreamOptions options) {
      try (SnapshotStream<FileScanTask> stream =
          SnapshotStream.open(log, options.withFollow(false))) {
        while (!stream.hasEnded()) {
          stream.next(Duration.ZERO, this::append, this::change);
        }
      }
      assertHasRowsOf(table.currentSnapshot().snapshotId());
      return told;
    }

    private void append(StreamEvent<FileScanTask> event) {
      ((StreamEvent.Plan<FileScanTask>) event).files().forEach(task -> rows.addAll(read(task)));
      reach(event.commit());
    }

    private void change(ChangeEvent<FileScanTask> event) {
      FileChanges<FileScanTask> files = event.files();
      files.removed().forEach(this::takeAway);
      files.changed().forEach(file -> takeAway(file.before()));
      files.changed().forEach(file -> rows.addAll(read(file.after())));
      files.added().forEach(task -> rows.addAll(read(task)));
      reach(event.commit());
      files
          .changed()
          .forEach(
              file ->
                  assertDeletesExplain(
                      files, log.describe(file.before()).deleteFiles(), file.after()));
      files.added().forEach(task -> assertDeletesExplain(files, List.of(), task));
      if (filter.isEmpty()) {
        assertAgreesWithIceberg(event);
      }
    }

    private void takeAway(FileScanTask task) {
      read(task).forEach(row -> assertThat(rows.remove(row)).as("has %s", row).isTrue());
    }

    private List<String> read(FileScanTask task) {
      return rowsOf(task).stream().filter(matches).map(ChangeReplayTest::text).toList();
    }

    private void reach(Commit commit) {
      told.add(commit.snapshotId());
      assertHasRowsOf(commit.snapshotId());
    }

    private void assertHasRowsOf(long snapshotId) {
      assertThat(rows)
          .as("at %s, where %s", table.snapshot(snapshotId), filter)
          .containsExactlyInAnyOrderElementsOf(
              expected.get(snapshotId).stream()
                  .filter(matches)
                  .map(ChangeReplayTest::text)
                  .toList());
    }

    /** A reader of the JSON has only the earlier deletes, and the two lists of delete files. */
    private void assertDeletesExplain(
        FileChanges<FileScanTask> files, List<FileSummary.Deletes> before, FileScanTask after) {
      List<FileSummary.Deletes> deletes = new ArrayList<>(before);
      Predicate<DeleteChange> applies = each -> each.appliesTo().contains(after.file().location());
      for (DeleteChange gone : files.removedDeletes().stream().filter(applies).toList()) {
        assertThat(deletes.remove(gone.file())).isTrue();
      }
      for (DeleteChange added : files.addedDeletes().stream().filter(applies).toList()) {
        deletes.add(added.file());
        assertThat(added.replaces())
            .isEqualTo(
                before.stream()
                    .filter(old -> isVector(old) && isVector(added.file()))
                    .findAny()
                    .orElse(null));
      }
      assertThat(deletes).containsExactlyInAnyOrderElementsOf(log.describe(after).deleteFiles());
    }

    private static boolean isVector(FileSummary.Deletes file) {
      return file.contentOffset() != null;
    }

    private void assertAgreesWithIceberg(ChangeEvent<FileScanTask> event) {
      SnapshotChanges iceberg =
          SnapshotChanges.builderFor(table)
              .snapshot(table.snapshot(event.commit().snapshotId()))
              .build();
      assertThat(event.files().added())
          .map(task -> task.file().location())
          .containsExactlyInAnyOrderElementsOf(locations(iceberg.addedDataFiles()));
      assertThat(event.files().removed())
          .map(task -> task.file().location())
          .containsExactlyInAnyOrderElementsOf(locations(iceberg.removedDataFiles()));
      assertThat(event.files().addedDeletes().stream().map(each -> each.file().filePath()).toList())
          .containsAll(locations(iceberg.addedDeleteFiles()));
    }

    private static List<String> locations(Iterable<? extends ContentFile<?>> files) {
      return all(files).stream().map(ContentFile::location).toList();
    }
  }
}
