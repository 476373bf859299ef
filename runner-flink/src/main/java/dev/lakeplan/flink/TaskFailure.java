package dev.lakeplan.flink;

import java.util.Objects;

/**
 * A job's own failure, as words. It has no cause, because the process that reads it may not see the
 * cause's class.
 */
final class TaskFailure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  TaskFailure(RuntimeException failure) {
    super(describe(failure));
    setStackTrace(failure.getStackTrace());
  }

  /** The reason for a failure, without the layers that Flink puts around it. */
  static String reasonIn(Throwable failure) {
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    return root instanceof Error ? root.toString() : messageOf(root);
  }

  private static String describe(Throwable failure) {
    String message = messageOf(failure);
    String reason = reasonIn(failure);
    return message.contains(reason) ? message : message + ": " + reason;
  }

  private static String messageOf(Throwable failure) {
    return Objects.requireNonNullElse(failure.getMessage(), failure.toString());
  }
}
