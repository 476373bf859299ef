package dev.lakeplan.distribution.cli;

import dev.lakeplan.batch.Progress;
import dev.lakeplan.batch.internal.Words;
import java.io.PrintStream;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Shows progress once a job has run a while: as a bar on a terminal, and else a line now and then.
 */
final class ProgressLine implements Progress, AutoCloseable {
  private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final int WIDTH = 30;

  private final PrintStream err;
  private final boolean terminal;
  private final LongSupplier clock;
  private long nextAt;
  private boolean shown;

  ProgressLine(PrintStream err, boolean terminal, LongSupplier clock) {
    this.err = err;
    this.terminal = terminal;
    this.clock = clock;
    this.nextAt = clock.getAsLong() + QUIET_NANOS;
  }

  @Override
  public synchronized void report(String stage, long done, long total) {
    if (clock.getAsLong() - nextAt < 0) {
      return;
    }
    nextAt = clock.getAsLong() + TimeUnit.MILLISECONDS.toNanos(terminal ? 100 : 3_000);
    double share = Math.min(1, (double) done / Math.max(1, total));
    int filled = (int) (share * WIDTH);
    String line =
        total == 0
            ? stage + ": " + Words.number(done)
            : "%s [%s%s] %d%%"
                .formatted(
                    stage, "#".repeat(filled), " ".repeat(WIDTH - filled), (int) (share * 100));
    err.print(terminal ? "\r" + line + "\033[K" : line + "\n");
    err.flush();
    shown = true;
  }

  @Override
  public synchronized void close() {
    if (terminal && shown) {
      err.print("\r\033[K");
      err.flush();
    }
  }
}
