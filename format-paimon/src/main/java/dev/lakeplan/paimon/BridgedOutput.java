package dev.lakeplan.paimon;

import dev.lakeplan.fileio.PendingFile;
import java.io.IOException;
import org.apache.paimon.fs.PositionOutputStream;

/** Publishes its file when it is closed, as Paimon expects, unless a write has failed. */
final class BridgedOutput extends PositionOutputStream {
  private final PendingFile file;
  private long position;
  private boolean whole = true;
  private boolean closed;

  BridgedOutput(PendingFile file) {
    this.file = file;
  }

  @Override
  public long getPos() {
    return position;
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value});
  }

  @Override
  public void write(byte[] bytes) throws IOException {
    write(bytes, 0, bytes.length);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    boolean wasWhole = whole;
    whole = false;
    file.write(bytes, offset, length);
    position += length;
    whole = wasWhole;
  }

  @Override
  public void flush() {}

  @Override
  public void close() throws IOException {
    if (closed) {
      return;
    }
    closed = true;
    try (file) {
      if (!whole) {
        throw new IOException("The file was discarded, because a write to it failed");
      }
      file.commit();
    }
  }
}
