package dev.lakeplan.fileio.local;

import dev.lakeplan.fileio.Location;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** A range of a local file, as a stream. */
final class LocalRange extends InputStream {
  /** The JDK stages each read in a native buffer of its size, and keeps that for the thread. */
  private static final int MAX_READ = 256 * 1024;

  private final Location file;
  private final FileChannel channel;
  private long position;
  private long remaining;

  LocalRange(Location file, FileChannel channel, long offset, long length) {
    this.file = file;
    this.channel = channel;
    this.position = offset;
    this.remaining = length;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
  }

  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    if (length == 0) {
      return 0;
    }
    if (remaining == 0) {
      return -1;
    }
    try {
      int wanted = (int) Math.min(Math.min(length, MAX_READ), remaining);
      int count = channel.read(ByteBuffer.wrap(bytes, offset, wanted), position);
      if (count > 0) {
        position += count;
        remaining -= count;
      }
      return count;
    } catch (IOException e) {
      throw LocalFailures.translate(file, e);
    }
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
