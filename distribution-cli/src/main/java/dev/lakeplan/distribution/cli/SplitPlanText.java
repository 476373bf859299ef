package dev.lakeplan.distribution.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakeplan.batch.ByteSizes;
import dev.lakeplan.batch.internal.Words;
import dev.lakeplan.format.SplitPlan;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import org.apache.iceberg.util.LocationUtil;

/** Writes a plan of splits for people, as {@link PlanText} does one of single files. */
final class SplitPlanText {
  private static final String ROW = "%7s  %-6s  %12s  %10s  %10s  %s\n";

  private SplitPlanText() {}

  static void write(String name, String location, SplitPlan plan, OutputStream stream)
      throws IOException {
    Writer out = new BufferedWriter(new OutputStreamWriter(stream, UTF_8), 1 << 16);
    long splits = 0;
    long files = 0;
    long rows = 0;
    long bytes = 0;
    for (SplitPlan.Split split : plan.splits()) {
      if (splits++ == 0) {
        out.write(ROW.formatted("SPLIT", "READ", "ROWS", "SIZE", "DELETED", "FILE in " + location));
      }
      for (SplitPlan.DataFile file : split.files()) {
        files++;
        rows += file.recordCount();
        bytes += file.fileSizeInBytes();
        out.write(
            ROW.formatted(
                Words.number(splits),
                split.merged() ? "merged" : "plain",
                Words.number(file.recordCount()),
                ByteSizes.format(file.fileSizeInBytes()),
                file.deletionVector().map(SplitPlanText::deletedRows).orElse("0"),
                LocationUtil.relativizeLocation(location, file.filePath())));
      }
    }
    if (splits > 0) {
      out.write('\n');
    }
    if (plan.explain().isPresent()) {
      out.write(PlanText.funnel(plan.explain().get()) + "\n");
    }
    String what = Words.count(files, "file") + " in " + Words.count(splits, "split");
    out.write(PlanText.summary(what, rows, bytes, name, plan.snapshotId()));
    out.flush();
  }

  private static String deletedRows(SplitPlan.DeletionVector vector) {
    return vector.recordCount().isPresent()
        ? Words.number(vector.recordCount().getAsLong())
        : "some";
  }
}
