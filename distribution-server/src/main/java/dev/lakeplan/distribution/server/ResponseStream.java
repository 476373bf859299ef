package dev.lakeplan.distribution.server;

import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.eclipse.jetty.http.HttpField;
import org.eclipse.jetty.http.MimeTypes;
import org.eclipse.jetty.io.RetainableByteBuffer;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;

/**
 * A response body, sent through one pooled direct buffer. A body that fits goes out in one write,
 * with its length. Once a client has kept the writer waiting for a while, the rest goes to a {@link
 * Spool}, so that a slow reader holds no thread, no place and no memory that others need.
 *
 * <p>Only {@link #finish} sends the last byte. A writer that fails, and flushes or closes on its
 * way out, therefore cannot make a short body look whole.
 */
final class ResponseStream extends OutputStream {

  static final HttpField JSON = MimeTypes.Type.APPLICATION_JSON.getContentTypeField();
  static final int BUFFER_BYTES = 64 << 10;

  private static final Duration PATIENCE = Duration.ofMillis(200);

  private final Response response;
  private final Spool.Space space;
  private final RetainableByteBuffer pooled;
  private final ByteBuffer buffer;
  private long patienceNanos = PATIENCE.toNanos();
  private CompletableFuture<Void> lastWrite = CompletableFuture.completedFuture(null);
  private @Nullable Spool spool;
  private boolean peerLost;

  ResponseStream(Response response, Spool.Space space) {
    this.response = response;
    this.space = space;
    this.pooled =
        response.getRequest().getComponents().getByteBufferPool().acquire(BUFFER_BYTES, true);
    this.buffer = pooled.getByteBuffer().clear();
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    for (int done = 0; done < length; ) {
      int count = Math.min(length - done, spool == null ? buffer.remaining() : BUFFER_BYTES);
      if (spool != null) {
        if (spool.append(bytes, offset + done, count)) {
          done += count;
        } else {
          catchUp(spool);
        }
      } else if (count > 0) {
        buffer.put(bytes, offset + done, count);
        done += count;
      } else {
        send();
      }
    }
  }

  private void send() throws IOException {
    Callback.Completable write = new Callback.Completable();
    lastWrite = write;
    response.write(false, buffer.flip(), write);
    long start = System.nanoTime();
    if (!waitFor(write, patienceNanos)) {
      spool = Spool.after(write, response, buffer, space);
      if (spool != null) {
        return;
      }
      waitAside(write);
    }
    patienceNanos -= System.nanoTime() - start;
    buffer.clear();
  }

  /** Without room on disk, the writer must keep to the client's speed after all. */
  private void catchUp(Spool full) throws IOException {
    full.finish(false);
    waitAside(full.sent);
    spool = null;
    buffer.clear();
  }

  private void waitAside(CompletableFuture<Void> write) throws IOException {
    Place place = Place.of(response.getRequest());
    place.leave();
    try {
      waitFor(write, Long.MAX_VALUE);
    } finally {
      place.resume();
    }
  }

  private boolean waitFor(CompletableFuture<Void> write, long nanos) throws IOException {
    try {
      write.get(nanos, TimeUnit.NANOSECONDS);
      return true;
    } catch (TimeoutException e) {
      return false;
    } catch (ExecutionException e) {
      peerLost = true;
      throw new IOException(e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      peerLost = true;
      throw new InterruptedIOException();
    }
  }

  /** Ends the body, and returns without waiting for the client. */
  void finish(Callback callback) {
    Callback ended = Callback.from(this::release, callback);
    if (spool == null) {
      response.write(true, buffer.flip(), ended);
    } else {
      ended.completeWith(spool.sent);
      spool.finish(true);
    }
  }

  /** Whether a write failed, because the client left or stopped reading. */
  boolean peerLost() {
    return peerLost;
  }

  /** Gives the body up. The buffer goes back to its pool once no write can be reading it. */
  @SuppressWarnings("FutureReturnValueIgnored") // Releasing does not fail.
  void abandon() {
    CompletableFuture<Void> writes = lastWrite;
    if (spool != null) {
      spool.abort(new EOFException("The reply was given up"));
      writes = CompletableFuture.allOf(lastWrite, spool.sent);
    }
    writes.whenComplete((done, failure) -> release());
  }

  private void release() {
    buffer.limit(0);
    pooled.release();
  }
}
