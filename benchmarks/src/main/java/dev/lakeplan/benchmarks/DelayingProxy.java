package dev.lakeplan.benchmarks;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/** A TCP proxy on loopback that holds back each HTTP request for a while, and counts them. */
final class DelayingProxy implements Closeable {
  private final ServerSocket listener = new ServerSocket(0, 256, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final AtomicLong requests = new AtomicLong();
  private final URI store;
  private final Duration delay;

  DelayingProxy(URI store, Duration delay) throws IOException {
    this.store = store;
    this.delay = delay;
    inBackground(
        () -> {
          while (true) {
            connect(listener.accept());
          }
        });
  }

  URI uri() {
    return URI.create("http://127.0.0.1:" + listener.getLocalPort());
  }

  long requests() {
    return requests.get();
  }

  /** Clients do not pipeline, so a request starts with the first bytes after an answer. */
  private void connect(Socket client) throws IOException {
    Socket upstream = new Socket(store.getHost(), store.getPort());
    AtomicBoolean answered = new AtomicBoolean(true);
    inBackground(() -> copy(upstream, client, () -> answered.set(true)));
    inBackground(
        () ->
            copy(
                client,
                upstream,
                () -> {
                  if (answered.getAndSet(false)) {
                    requests.incrementAndGet();
                    Thread.sleep(delay.toMillis());
                  }
                }));
  }

  private static void copy(Socket from, Socket to, Step beforeWriting)
      throws IOException, InterruptedException {
    try (from;
        to) {
      to.setTcpNoDelay(true);
      byte[] buffer = new byte[256 << 10];
      for (int count; (count = from.getInputStream().read(buffer)) >= 0; ) {
        beforeWriting.run();
        to.getOutputStream().write(buffer, 0, count);
      }
    }
  }

  private interface Step {
    void run() throws IOException, InterruptedException;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Each step ends when its socket is closed.
  private void inBackground(Step step) {
    threads.submit(
        () -> {
          step.run();
          return null;
        });
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }
}
