package dev.lakeplan.fileio.local;

import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.MissingFileException;
import dev.lakeplan.fileio.StorageDeniedException;
import dev.lakeplan.fileio.StorageException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;

/** Turns the JDK's file errors into the SPI's. */
final class LocalFailures {
  private LocalFailures() {}

  static StorageException translate(Location location, IOException failure) {
    if (failure instanceof NoSuchFileException) {
      return new MissingFileException(location, failure);
    }
    if (failure instanceof AccessDeniedException) {
      return new StorageDeniedException(location, "file permissions", failure);
    }
    String reason =
        failure instanceof FileSystemException named ? named.getReason() : failure.getMessage();
    return new StorageException(
        location, reason == null ? failure.getClass().getSimpleName() : reason, failure);
  }
}
