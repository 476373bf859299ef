package dev.lakeplan.paimon;

import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.MissingFileException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.apache.paimon.fs.SeekableInputStream;
import org.jspecify.annotations.Nullable;

/** Reads through one range at a time, which the first read after a long seek opens. */
final class BridgedInput extends SeekableInputStream {
  private static final int BUFFER_BYTES = 64 << 10;

  private final FileIO storage;
  private final Location file;
  private @Nullable InputStream range;
  private long rangeStart;
  private long position;

  BridgedInput(FileIO storage, Location file) {
    this.storage = storage;
    this.file = file;
  }

  @Override
  public long getPos() {
    return position;
  }

  @Override
  public void seek(long target) throws IOException {
    // Avro goes back to the start twice while it opens a file, which must not cost two requests.
    if (range != null
        && target >= rangeStart
        && target < position
        && position - rangeStart < BUFFER_BYTES) {
      range.reset();
      position = rangeStart;
    }
    long gap = target - position;
    if (range != null
        && (gap < 0 || gap > BUFFER_BYTES || range.readNBytes((int) gap).length < gap)) {
      close();
    }
    position = target;
  }

  @Override
  public int read() throws IOException {
    int value = range().read();
    position += value < 0 ? 0 : 1;
    return value;
  }

  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    // Some of Paimon's readers take a short read for the file's end.
    int count = range().readNBytes(bytes, offset, length);
    position += count;
    return count == 0 && length > 0 ? -1 : count;
  }

  private InputStream range() throws IOException {
    if (range == null) {
      try {
        range = new BufferedInputStream(storage.read(file, position, FileIO.TO_END), BUFFER_BYTES);
        range.mark(BUFFER_BYTES);
        rangeStart = position;
      } catch (MissingFileException e) {
        throw BridgedFileIO.notFound(file);
      }
    }
    return range;
  }

  @Override
  public void close() throws IOException {
    try (InputStream unused = range) {
      range = null;
    }
  }
}
