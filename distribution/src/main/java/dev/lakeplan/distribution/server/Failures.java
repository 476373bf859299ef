package dev.lakeplan.distribution.server;

import com.google.common.base.Throwables;
import dev.lakeplan.fileio.StorageException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Optional;

/**
 * Puts failures into words. Iceberg wraps those of storage and database, and drops their reason.
 */
public final class Failures {
  private Failures() {}

  /** The failure's message, with the reason that storage or the database gave. */
  public static String describe(Throwable failure) {
    String message = Objects.requireNonNullElse(failure.getMessage(), failure.toString());
    return ofStorage(failure)
        .or(() -> Optional.ofNullable(failure.getCause()).filter(SQLException.class::isInstance))
        .map(Throwable::getMessage)
        .filter(reason -> !message.contains(reason))
        .map(reason -> message + ": " + reason)
        .orElse(message);
  }

  static Optional<Throwable> ofStorage(Throwable failure) {
    return Throwables.getCausalChain(failure).stream()
        .filter(StorageException.class::isInstance)
        .findFirst();
  }
}
