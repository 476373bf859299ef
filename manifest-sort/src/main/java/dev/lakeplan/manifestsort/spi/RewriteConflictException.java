package dev.lakeplan.manifestsort.spi;

import org.jspecify.annotations.Nullable;

/** Another commit got in a rewrite's way. The table is as that commit left it. */
public final class RewriteConflictException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Says what the other commit did. */
  public RewriteConflictException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
