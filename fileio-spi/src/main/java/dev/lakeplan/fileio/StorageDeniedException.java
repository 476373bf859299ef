package dev.lakeplan.fileio;

import org.jspecify.annotations.Nullable;

/** The storage refused the caller. Trying again will not help. */
public final class StorageDeniedException extends StorageException {
  private static final long serialVersionUID = 1L;

  /** Reports a refusal, with the storage's reason. */
  public StorageDeniedException(Location location, String reason, @Nullable Throwable cause) {
    super(location, "Access denied (" + reason + ")", cause);
  }
}
