package dev.lakeplan.fileio;

import dev.lakeplan.fileio.internal.DirectoryWalk;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Files on one kind of storage. Implementations are safe for concurrent use. The streams that they
 * return serve one thread at a time.
 *
 * <p>Every failure is a {@link StorageException} that names the location, also when it comes from a
 * returned stream. Any method may throw {@link StorageDeniedException} or {@link
 * TransientStorageException}; neither is ever reported as a missing file. Directories need not be
 * created, and a directory is not a file.
 *
 * <p>Methods that are added to this interface have defaults, so an implementation keeps working.
 */
public interface FileIO extends Closeable {
  /** The length that reads to the end of a file. */
  long TO_END = Long.MAX_VALUE;

  /**
   * Opens a range of a file. A stream that is cut short throws; it never just ends.
   *
   * @param file the file to read
   * @param offset the position of the first byte. The stream is empty if the file ends before it.
   * @param length how many bytes to read, or {@link #TO_END}. There are fewer if the file ends
   *     first.
   * @return the bytes, as a stream that the caller closes
   * @throws MissingFileException if there is no such file
   * @throws IllegalArgumentException if the offset or the length is negative
   */
  InputStream read(Location file, long offset, long length) throws IOException;

  /**
   * Reads a whole file into memory.
   *
   * @param file the file to read
   * @return its content
   * @throws MissingFileException if there is no such file
   */
  default byte[] read(Location file) throws IOException {
    try (InputStream in = read(file, 0, TO_END)) {
      return in.readAllBytes();
    }
  }

  /**
   * Starts a streamed write. Nothing appears at the location before {@link PendingFile#commit}.
   *
   * @param file the file to write
   * @param mode what to do if the file exists
   * @return the stream to write to, which the caller closes whether or not it commits
   * @throws FileExistsException if the mode is {@link WriteMode#CREATE} and the backend sees at
   *     once that the file exists. Otherwise the commit throws it.
   */
  PendingFile write(Location file, WriteMode mode) throws IOException;

  /**
   * Creates a file atomically, unless it exists. Of several callers, in any process, one wins.
   *
   * @param file the file to create
   * @param content all of its bytes
   * @return true if this call created the file, and false if it left an existing one alone
   * @throws TransientStorageException if the storage is out of reach. The file may have been
   *     created.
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

  /**
   * Creates or replaces a file atomically: a reader sees the old content or the new.
   *
   * @param file the file to write
   * @param content all of its bytes
   * @throws TransientStorageException if the storage is out of reach. The file may have been
   *     replaced.
   */
  default void replace(Location file, byte[] content) throws IOException {
    try (PendingFile out = write(file, WriteMode.REPLACE)) {
      out.write(content);
      out.commit();
    }
  }

  /**
   * Looks up the size and time of a file.
   *
   * @param file the file to look for
   * @return its status; empty if nothing is there, or a directory is
   */
  Optional<FileStatus> stat(Location file) throws IOException;

  /**
   * Lists one page of a directory's own files and sub-directories. Across all pages each appears
   * once, in no promised order. A missing directory is empty.
   *
   * @param directory the directory to list
   * @param pageToken null for the first page, then the token of the page before
   * @param limit the most entries that the page may hold
   * @return the page. It may hold fewer entries than the limit, or none, and still not be the last.
   * @throws IllegalArgumentException if the limit is not positive
   */
  ListPage list(Location directory, @Nullable String pageToken, int limit) throws IOException;

  /**
   * Lists all of a directory's own files and sub-directories. A missing directory is empty.
   *
   * @param directory the directory to list
   * @return one page with every entry, and no token
   */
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

  /**
   * Visits every file in a directory and below it, once each and in no promised order. It holds the
   * names of at most one directory in memory. The default calls {@link #list} for each directory.
   * Override it where one request can list many directories.
   *
   * <p>A backend that stages writes in temporary files also reports those, so that what a killed
   * process has left can be deleted. Their names start with {@link PendingFile#TEMPORARY_PREFIX}. A
   * backend that has links neither reports nor follows those below the directory.
   *
   * @param directory the directory to list. A missing one is empty.
   * @param visitor takes each file, on the calling thread
   */
  default void listRecursively(Location directory, Consumer<FileStatus> visitor)
      throws IOException {
    DirectoryWalk.visit(directory, (each, token) -> list(each, token, Integer.MAX_VALUE), visitor);
  }

  /**
   * Deletes a file. It does nothing if nothing is there, or a directory is.
   *
   * @param file the file to delete
   */
  void delete(Location file) throws IOException;

  /**
   * Deletes files, as {@link #delete} does for each, which is the default. Override it where one
   * request can delete many. It is not atomic: after a failure, any of the files may be gone.
   *
   * @param files the files to delete, in any directories
   */
  default void deleteBatch(Collection<Location> files) throws IOException {
    for (Location file : files) {
      delete(file);
    }
  }

  /**
   * Finds which of some files exist. The default calls {@link #stat} for each. Override it where
   * one request can answer for many.
   *
   * @param files the files to look for, in any directories
   * @return those that exist
   */
  default Set<Location> existsBatch(Collection<Location> files) throws IOException {
    Set<Location> found = new HashSet<>();
    for (Location file : files) {
      if (stat(file).isPresent()) {
        found.add(file);
      }
    }
    return found;
  }

  /** Releases the backend's connections and threads. The default does nothing. */
  @Override
  default void close() throws IOException {}
}
