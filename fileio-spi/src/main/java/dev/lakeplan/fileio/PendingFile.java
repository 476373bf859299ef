package dev.lakeplan.fileio;

import java.io.IOException;
import java.io.OutputStream;

/**
 * A file being written. {@link #commit} publishes it whole. Closing it without a commit discards
 * it, so a writer that fails inside try-with-resources leaves nothing behind. It is not
 * thread-safe.
 *
 * <pre>{@code
 * try (PendingFile out = storage.write(file, WriteMode.CREATE)) {
 *   out.write(bytes);
 *   out.commit();
 * }
 * }</pre>
 */
public abstract class PendingFile extends OutputStream {
  /** How the name of a file starts in which a backend stages a write. */
  public static final String TEMPORARY_PREFIX = ".lakeplan-pending-";

  /** For implementations. */
  protected PendingFile() {}

  /**
   * Publishes the bytes written, atomically and durably. Nothing more can be written afterwards.
   *
   * @throws FileExistsException if the mode is {@link WriteMode#CREATE} and the file exists
   * @throws TransientStorageException if the storage is out of reach. The file may have been
   *     published.
   * @throws StorageException if the commit fails otherwise, or an earlier write has failed
   */
  public abstract void commit() throws IOException;

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public abstract void write(byte[] bytes, int offset, int length) throws IOException;

  /** Releases the file's resources, and discards it unless it was committed. */
  @Override
  public abstract void close() throws IOException;
}
