package dev.lakeplan.fileio;

import org.jspecify.annotations.Nullable;

/** The file does not exist. */
public final class MissingFileException extends StorageException {
  private static final long serialVersionUID = 1L;

  /** Reports that the file does not exist. */
  public MissingFileException(Location location, @Nullable Throwable cause) {
    super(location, "No such file", cause);
  }
}
