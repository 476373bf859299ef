package dev.lakeplan.distribution.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakeplan.batch.ByteSizes;
import dev.lakeplan.batch.internal.Words;
import dev.lakeplan.format.TaskPlan;
import dev.lakeplan.planner.PruningReport;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.OptionalLong;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.util.LocationUtil;

/** Writes a plan for people: its files, what was pruned, and a summary line. */
final class PlanText {
  private static final String FILE_ROW = "%12s  %10s  %7s  %s\n";

  private PlanText() {}

  static void write(String table, TaskPlan plan, OutputStream stream) throws IOException {
    Writer out = new BufferedWriter(new OutputStreamWriter(stream, UTF_8), 1 << 16);
    long files = 0;
    long rows = 0;
    long bytes = 0;
    for (FileScanTask task : plan.scan().tasks()) {
      if (files++ == 0) {
        out.write(FILE_ROW.formatted("ROWS", "SIZE", "DELETES", "FILE in " + plan.location()));
      }
      DataFile file = task.file();
      rows += file.recordCount();
      bytes += file.fileSizeInBytes();
      out.write(
          FILE_ROW.formatted(
              Words.number(file.recordCount()),
              ByteSizes.format(file.fileSizeInBytes()),
              Words.number(task.deletes().size()),
              LocationUtil.relativizeLocation(plan.location(), file.location())));
    }
    if (files > 0) {
      out.write('\n');
    }
    if (plan.explain().isPresent()) {
      out.write(funnel(plan.explain().get()) + "\n");
    }
    out.write(summary(Words.count(files, "file"), rows, bytes, table, plan.scan().snapshotId()));
    out.flush();
  }

  static String summary(String files, long rows, long bytes, String table, OptionalLong snapshot) {
    return "%s, %s, %s to scan in %s, %s\n"
        .formatted(
            files,
            Words.count(rows, "row"),
            ByteSizes.format(bytes),
            table,
            snapshot.isPresent() ? "at snapshot " + snapshot.getAsLong() : "which has no snapshot");
  }

  static String funnel(PruningReport report) {
    int width = report.stages().stream().mapToInt(stage -> stage.name().length()).max().orElse(0);
    String format = "%-" + (width + "- ".length() + 4) + "s  %10s  %12s  %12s\n";
    StringBuilder text = new StringBuilder(format.formatted("STAGE", "MANIFESTS", "FILES", "SIZE"));
    text.append(row(format, "total", report.total()));
    report
        .stages()
        .forEach(stage -> text.append(row(format, "- " + stage.name(), stage.removed())));
    return text.append(row(format, "planned", report.planned())).toString();
  }

  private static String row(String format, String label, PruningReport.Amount amount) {
    return format.formatted(
        label,
        Words.number(amount.manifests()),
        Words.number(amount.files()),
        ByteSizes.format(amount.bytes()));
  }
}
