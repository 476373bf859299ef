package dev.lakeplan.distribution.cli;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lakeplan.distribution.rest.ReportJson;
import dev.lakeplan.distribution.rest.TailJson;
import dev.lakeplan.lookahead.ChangeEvent;
import dev.lakeplan.lookahead.StreamEvent;
import dev.lakeplan.lookahead.spi.FollowException;
import dev.lakeplan.lookahead.spi.FollowedTable;
import dev.lakeplan.lookahead.spi.HistoryChangedException;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import org.apache.commons.io.function.IOConsumer;

/** Prints a stream's events. Each is flushed before it counts as taken. */
record TailOutput<F>(Session session, FollowedTable<F> table, boolean json) {
  /**
   * A line up to this size is written at once, so that a reader of the output never sees a part.
   */
  private static final int BUFFER_BYTES = 1 << 20;

  void print(StreamEvent<F> event) {
    if (event instanceof StreamEvent.Plan<F> plan) {
      print(line -> TailJson.write(plan, table, line), text -> text.write(plan));
    } else {
      session.warn(
          "Skipped snapshot %d (%s), which changes rows"
              .formatted(event.commit().snapshotId(), event.commit().operation()));
    }
  }

  void printChange(ChangeEvent<F> change) {
    print(line -> TailJson.write(change, table, line), text -> text.write(change));
  }

  private void print(IOConsumer<JsonGenerator> asJson, IOConsumer<TailText<F>> asText) {
    try {
      OutputStream out = new BufferedOutputStream(session.out(), BUFFER_BYTES);
      if (json) {
        JsonGenerator line = ReportJson.generator(out);
        asJson.accept(line);
        line.writeRaw('\n');
        line.flush();
      } else {
        asText.accept(new TailText<>(table, out));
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
}
