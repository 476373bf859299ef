package dev.lakeplan.fileio.hdfs;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lakeplan.fileio.Location;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Stands before a name node, counts requests, and cuts the connection at a rename. */
final class FaultyProxy implements AutoCloseable {
  enum Fault {
    NONE,
    LOSE_REQUEST,
    LOSE_REPLY,
    LOSE_REPLY_AND_STAY_DOWN
  }

  private final ServerSocket listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final StringBuffer requests = new StringBuffer();
  private final int nameNodePort;
  private final Fault fault;
  private final AtomicBoolean loseReply = new AtomicBoolean();

  FaultyProxy(int nameNodePort, Fault fault) throws IOException {
    this.nameNodePort = nameNodePort;
    this.fault = fault;
    threads.submit(this::accept);
  }

  Location to(Location location) {
    return Location.of("hdfs://127.0.0.1:" + listener.getLocalPort() + location.path());
  }

  long count(String method) {
    return Pattern.compile(method).matcher(requests).results().count();
  }

  private Void accept() throws IOException {
    while (true) {
      Socket client = listener.accept();
      Socket server = new Socket(InetAddress.getLoopbackAddress(), nameNodePort);
      threads.submit(() -> relay(client, server, this::passesRequest));
      threads.submit(() -> relay(server, client, reply -> passesReply()));
    }
  }

  private boolean passesRequest(String request) {
    requests.append(request);
    if (fault == Fault.NONE || !request.contains("rename2")) {
      return true;
    }
    loseReply.set(fault != Fault.LOSE_REQUEST);
    return fault != Fault.LOSE_REQUEST;
  }

  private boolean passesReply() {
    boolean down = fault == Fault.LOSE_REPLY_AND_STAY_DOWN;
    return !(down ? loseReply.get() : loseReply.getAndSet(false));
  }

  private static Void relay(Socket from, Socket to, Predicate<String> passes) throws IOException {
    try (from;
        to) {
      byte[] bytes = new byte[1 << 16];
      int count;
      while ((count = from.getInputStream().read(bytes)) > 0
          && passes.test(new String(bytes, 0, count, ISO_8859_1))) {
        to.getOutputStream().write(bytes, 0, count);
      }
      return null;
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdown();
  }
}
