package dev.lakeplan.distribution.server;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.IO;
import org.eclipse.jetty.util.IteratingCallback;
import org.jspecify.annotations.Nullable;

/**
 * The part of a reply that its client has not yet read, in a temporary file. One thread appends to
 * it at its own speed, and Jetty sends it on without holding a thread.
 */
final class Spool extends IteratingCallback {

  /** Where a server's spools lie, and how many bytes they may still take together. */
  record Space(Path folder, Semaphore bytes) {

    private static final int MAX_BYTES = 1 << 30;

    Space(Path folder) {
      this(folder, new Semaphore(MAX_BYTES));
    }
  }

  /** Ends when all is sent, or when the client has gone. The buffer is then free. */
  final CompletableFuture<Void> sent = new CompletableFuture<>();

  private final Response response;
  private final ByteBuffer buffer;
  private final CompletableFuture<Void> earlierWrite;
  private final Space space;
  private final FileChannel file;
  private long written;
  private long read;
  private boolean closed;
  private boolean endsBody;
  private boolean ended;

  private Spool(
      Response response,
      ByteBuffer buffer,
      CompletableFuture<Void> earlierWrite,
      Space space,
      FileChannel file) {
    this.response = response;
    this.buffer = buffer;
    this.earlierWrite = earlierWrite;
    this.space = space;
    this.file = file;
  }

  /** Opens a spool that takes the buffer over once a write from it has ended. Null if it cannot. */
  @SuppressWarnings("FutureReturnValueIgnored") // The next step sees the write's failure.
  static @Nullable Spool after(
      CompletableFuture<Void> write, Response response, ByteBuffer buffer, Space space) {
    try {
      Path path =
          Files.createTempFile(Files.createDirectories(space.folder()), "lakeplan-reply-", "");
      FileChannel file =
          FileChannel.open(
              path,
              StandardOpenOption.READ,
              StandardOpenOption.WRITE,
              StandardOpenOption.DELETE_ON_CLOSE);
      Spool spool = new Spool(response, buffer, write, space, file);
      write.whenCompleteAsync(
          (done, failure) -> spool.iterate(), response.getRequest().getComponents().getExecutor());
      return spool;
    } catch (IOException noDisk) {
      return null;
    }
  }

  /** Takes some bytes, unless there is no room for them or the client has gone. */
  boolean append(byte[] bytes, int offset, int length) {
    synchronized (this) {
      if (!file.isOpen() || !space.bytes().tryAcquire(length)) {
        return false;
      }
      try {
        for (ByteBuffer rest = ByteBuffer.wrap(bytes, offset, length); rest.hasRemaining(); ) {
          file.write(rest, written + rest.position() - offset);
        }
        written += length;
      } catch (IOException diskFull) {
        space.bytes().release(length);
        return false;
      }
    }
    iterate();
    return true;
  }

  /** Takes no more bytes. Those that it has are sent, perhaps as the last of the body. */
  void finish(boolean last) {
    synchronized (this) {
      closed = true;
      endsBody = last;
    }
    iterate();
  }

  @Override
  protected Action process() throws IOException {
    if (!earlierWrite.isDone()) {
      return Action.IDLE;
    }
    earlierWrite.join();
    boolean last;
    synchronized (this) {
      if (ended || (read == written && !endsBody)) {
        return closed ? Action.SUCCEEDED : Action.IDLE;
      }
      buffer.clear().limit((int) Math.min(buffer.capacity(), written - read));
      while (buffer.hasRemaining()) {
        if (file.read(buffer, read + buffer.position()) < 0) {
          throw new EOFException("A spooled reply was truncated");
        }
      }
      read += buffer.position();
      last = endsBody && read == written;
      ended = last;
    }
    response.write(last, buffer.flip(), this);
    return Action.SCHEDULED;
  }

  @Override
  protected void onCompleteSuccess() {
    free();
    sent.complete(null);
  }

  @Override
  protected void onCompleteFailure(Throwable cause) {
    free();
    sent.completeExceptionally(cause);
  }

  private synchronized void free() {
    IO.close(file);
    space.bytes().release((int) written);
    written = 0;
  }
}
