package dev.lakeplan.distribution.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lakeplan.batch.ByteSizes;
import dev.lakeplan.batch.internal.Words;
import dev.lakeplan.distribution.rest.ReportJson;
import dev.lakeplan.distribution.rest.TailJson;
import dev.lakeplan.lookahead.StreamEvent;
import dev.lakeplan.lookahead.spi.FileSummary;
import dev.lakeplan.lookahead.spi.FollowException;
import dev.lakeplan.lookahead.spi.FollowedTable;
import dev.lakeplan.lookahead.spi.HistoryChangedException;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.function.Consumer;

/** Prints a stream's events. Each is flushed before it counts as taken. */
record TailOutput<F>(Session session, FollowedTable<F> table, boolean json)
    implements Consumer<StreamEvent<F>> {
  /**
   * A line up to this size is written at once, so that a reader of the output never sees a part.
   */
  private static final int BUFFER_BYTES = 1 << 20;

  @Override
  public void accept(StreamEvent<F> event) {
    if (!(event instanceof StreamEvent.Plan<F> plan)) {
      session.warn(
          "Skipped snapshot %d (%s), which changes rows"
              .formatted(event.commit().snapshotId(), event.commit().operation()));
      return;
    }
    try {
      OutputStream out = new BufferedOutputStream(session.out(), BUFFER_BYTES);
      if (json) {
        JsonGenerator line = ReportJson.generator(out);
        TailJson.write(plan, table, line);
        line.writeRaw('\n');
        line.flush();
      } else {
        writeText(plan, out);
      }
      out.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    } catch (FollowException e) {
      // A part of the plan may be out, and another try would go on in the middle of its line.
      throw e.reason() == FollowException.Reason.UNREACHABLE
          ? new IllegalStateException(e.getMessage(), e)
          : e;
    } catch (HistoryChangedException e) {
      throw new IllegalStateException(
          "The table was rolled back or dropped while a plan was printed", e);
    }
  }

  private void writeText(StreamEvent.Plan<F> plan, OutputStream out) throws IOException {
    String what =
        switch (plan.scope()) {
          case APPEND -> "appended";
          case CATCH_UP -> "ends the appends of";
          case FULL -> "holds";
        };
    out.write(
        "Snapshot %d, of %s, %s:\n"
            .formatted(plan.commit().snapshotId(), plan.commit().time(), what)
            .getBytes(UTF_8));
    for (F each : plan.files()) {
      FileSummary file = table.describe(each);
      String deletes =
          file.deleteFiles().isEmpty()
              ? ""
              : ", with " + Words.count(file.deleteFiles().size(), "delete file");
      out.write(
          "  %s (%s, %s%s)\n"
              .formatted(
                  file.filePath(),
                  Words.count(file.recordCount(), "row"),
                  ByteSizes.format(file.fileSizeInBytes()),
                  deletes)
              .getBytes(UTF_8));
    }
  }
}
