package dev.lakeplan.fileio;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Files on one kind of storage. Implementations are safe for concurrent use.
 *
 * <p>Every failure is a {@link StorageException} that names the location, also when it comes from a
 * returned stream. Any method may throw {@link StorageDeniedException} or {@link
 * TransientStorageException}; neither is ever reported as a missing file. Directories need not be
 * created, and a directory is not a file.
 */
public interface FileIO extends Closeable {
  /** The length that reads to the end of a file. */
  long TO_END = Long.MAX_VALUE;

  /**
   * Streams {@code length} bytes from {@code offset}, or fewer where the file ends first. A stream
   * that is cut short throws; it never just ends.
   *
   * @throws MissingFileException if there is no such file
   */
  InputStream read(Location file, long offset, long length) throws IOException;

  /**
   * Reads a whole file.
   *
   * @throws MissingFileException if there is no such file
   */
  default byte[] read(Location file) throws IOException {
    try (InputStream in = read(file, 0, TO_END)) {
      return in.readAllBytes();
    }
  }

  /** Starts a streamed write. Nothing appears at the location before {@link PendingFile#commit}. */
  PendingFile write(Location file, WriteMode mode) throws IOException;

  /**
   * Creates a file atomically, unless it exists. Of several callers, in any process, one wins.
   *
   * @return whether this call created the file
   */
  default boolean createIfAbsent(Location file, byte[] content) throws IOException {
    try (PendingFile out = write(file, WriteMode.CREATE)) {
      out.write(content);
      out.commit();
      return true;
    } catch (FileExistsException e) {
      return false;
    }
  }

  /** Creates or replaces a file atomically: a reader sees the old content or the new. */
  default void replace(Location file, byte[] content) throws IOException {
    try (PendingFile out = write(file, WriteMode.REPLACE)) {
      out.write(content);
      out.commit();
    }
  }

  /** The size and time of a file; empty if there is no such file. */
  Optional<FileStatus> stat(Location file) throws IOException;

  /**
   * Lists one page of a directory's own files and sub-directories. Across all pages each appears
   * once, in no promised order. A missing directory is empty.
   *
   * @param pageToken null for the first page, then the token of the page before
   * @param limit the most entries that the page may hold
   */
  ListPage list(Location directory, @Nullable String pageToken, int limit) throws IOException;

  /** Lists all of a directory's own files and sub-directories, as one page. */
  default ListPage listAll(Location directory) throws IOException {
    List<FileStatus> files = new ArrayList<>();
    List<Location> directories = new ArrayList<>();
    String token = null;
    do {
      ListPage page = list(directory, token, Integer.MAX_VALUE);
      files.addAll(page.files());
      directories.addAll(page.directories());
      token = page.nextPageToken();
    } while (token != null);
    return new ListPage(files, directories, null);
  }

  /** Deletes a file. Deleting a missing file does nothing. */
  void delete(Location file) throws IOException;

  /** Those of the given files that exist. Override it where one request can answer for many. */
  default Set<Location> existsBatch(Collection<Location> files) throws IOException {
    Set<Location> found = new HashSet<>();
    for (Location file : files) {
      if (stat(file).isPresent()) {
        found.add(file);
      }
    }
    return found;
  }

  @Override
  default void close() throws IOException {}
}
