package dev.lakeplan.distribution.warm;

import dev.lakeplan.distribution.config.Secrets;
import dev.lakeplan.distribution.server.Failures;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What goes wrong with one thing that is tried again and again. Each trouble is logged once. */
final class Trouble {
  private static final Logger LOG = LoggerFactory.getLogger(IndexKeeper.class);

  private final String subject;
  private final Secrets secrets;

  /** Not the message, which may differ with every try. */
  private volatile @Nullable Class<?> kind;

  Trouble(String subject, Secrets secrets) {
    this.subject = subject;
    this.secrets = secrets;
  }

  void report(Throwable failure) {
    // Closing interrupts the work, which then fails in any way.
    if (!Thread.currentThread().isInterrupted() && !failure.getClass().equals(kind)) {
      kind = failure.getClass();
      LOG.warn("Cannot keep {} indexed: {}", subject, secrets.hideIn(Failures.describe(failure)));
    }
  }

  void clear() {
    kind = null;
  }

  boolean exists() {
    return kind != null;
  }
}
