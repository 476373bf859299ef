package dev.lakeplan.batch.internal;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How many threads a step of a job may keep busy. A server's background thread sets a limit, which
 * also holds for the threads that it starts, so that queries keep the other cores.
 */
public final class Cores {
  private static final InheritableThreadLocal<@Nullable Integer> LIMIT =
      new InheritableThreadLocal<>();

  private Cores() {}

  /** Limits the calling thread for the rest of its life. */
  public static void limit(int cores) {
    LIMIT.set(cores);
  }

  /** The threads for a step that computes. */
  public static int available() {
    return orAtMost(Runtime.getRuntime().availableProcessors());
  }

  /** The threads for a step that wants so many, unless the limit is lower. */
  public static int orAtMost(int wanted) {
    return Math.min(wanted, Objects.requireNonNullElse(LIMIT.get(), wanted));
  }
}
