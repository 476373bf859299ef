package dev.lakeplan.distribution.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakeplan.batch.ByteSizes;
import dev.lakeplan.batch.internal.Words;
import dev.lakeplan.lookahead.ChangeEvent;
import dev.lakeplan.lookahead.StreamEvent;
import dev.lakeplan.lookahead.spi.Commit;
import dev.lakeplan.lookahead.spi.FileChanges;
import dev.lakeplan.lookahead.spi.FileSummary;
import dev.lakeplan.lookahead.spi.FollowedTable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A stream's events as text for people. */
record TailText<F>(FollowedTable<F> table, OutputStream out) {
  void write(StreamEvent.Plan<F> plan) throws IOException {
    heading(
        plan.commit(),
        switch (plan.scope()) {
          case APPEND -> "appended";
          case CATCH_UP -> "ends the appends of";
          case FULL -> "holds";
        });
    files("", plan.files());
  }

  void write(ChangeEvent<F> change) throws IOException {
    FileChanges<F> files = change.files();
    heading(change.commit(), "changed rows (" + change.commit().operation() + ")");
    files("added ", files.added());
    files("removed ", files.removed());
    deletes("added", files.addedDeletes());
    Set<FileSummary.Deletes> replaced =
        files.addedDeletes().stream()
            .flatMap(each -> Stream.ofNullable(each.replaces()))
            .collect(Collectors.toSet());
    deletes(
        "removed",
        files.removedDeletes().stream().filter(each -> !replaced.contains(each.file())).toList());
  }

  private void heading(Commit commit, String what) throws IOException {
    line("Snapshot %d, of %s, %s:".formatted(commit.snapshotId(), commit.time(), what));
  }

  private void files(String label, Iterable<F> files) throws IOException {
    for (F each : files) {
      FileSummary file = table.describe(each);
      String deletes =
          file.deleteFiles().isEmpty()
              ? ""
              : ", with " + Words.count(file.deleteFiles().size(), "delete file");
      line(
          "  %s%s (%s, %s%s)"
              .formatted(
                  label,
                  file.filePath(),
                  Words.count(file.recordCount(), "row"),
                  ByteSizes.format(file.fileSizeInBytes()),
                  deletes));
    }
  }

  private void deletes(String label, List<FileChanges.DeleteChange> changes) throws IOException {
    for (FileChanges.DeleteChange each : changes) {
      line("  " + label + " " + nameOf(each.file()));
      if (each.replaces() != null) {
        line("    in place of " + nameOf(each.replaces()));
      }
      for (String dataFile : each.appliesTo()) {
        line("    for " + dataFile);
      }
    }
  }

  private static String nameOf(FileSummary.Deletes file) {
    return file.contentOffset() == null
        ? "the " + file.content().replace('-', ' ') + " in " + file.filePath()
        : "the deletion vector at byte " + file.contentOffset() + " of " + file.filePath();
  }

  private void line(String text) throws IOException {
    out.write((text + "\n").getBytes(UTF_8));
  }
}
