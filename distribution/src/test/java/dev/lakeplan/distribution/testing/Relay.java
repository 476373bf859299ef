package dev.lakeplan.distribution.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A TCP relay on loopback. It gives each connection to the next server that is up, and breaks those
 * that it is told to.
 */
public final class Relay implements AutoCloseable {
  /** What becomes of some bytes from a client. */
  public enum Fate {
    PASS,
    /** The connection closes before the server has them. */
    LOSE_REQUEST,
    /** The server acts on them, and the connection closes in place of its answer. */
    LOSE_ANSWER,
    /** The server never has them, and the connection stays open. */
    HANG
  }

  /** Sees what clients send. */
  public interface Judge {
    Fate of(int serverPort, String bytes);
  }

  private final ServerSocket listener = new ServerSocket(0, 100, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Set<Socket> clients = ConcurrentHashMap.newKeySet();
  private final AtomicInteger turn = new AtomicInteger();
  private final int[] ports;
  private volatile Judge judge = (port, bytes) -> Fate.PASS;

  public Relay(int... ports) throws IOException {
    this.ports = ports.clone();
    threads.execute(this::accept);
  }

  public int port() {
    return listener.getLocalPort();
  }

  public void judgeBy(Judge next) {
    judge = next;
  }

  /** Lets everything pass but the next bytes that hold this text. */
  public void once(String text, Fate fate) {
    AtomicBoolean done = new AtomicBoolean();
    judgeBy((port, bytes) -> bytes.contains(text) && !done.getAndSet(true) ? fate : Fate.PASS);
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        clients.add(client);
        threads.execute(() -> serve(client));
      }
    } catch (IOException e) {
      threads.shutdown();
    }
  }

  private void serve(Socket client) {
    try (client;
        Socket server = connect()) {
      client.setTcpNoDelay(true);
      server.setTcpNoDelay(true);
      AtomicBoolean loseAnswer = new AtomicBoolean();
      threads.execute(() -> answer(server, client, loseAnswer));
      byte[] buffer = new byte[65_536];
      for (int size = client.getInputStream().read(buffer);
          size > 0;
          size = client.getInputStream().read(buffer)) {
        Fate fate = judge.of(server.getPort(), new String(buffer, 0, size, ISO_8859_1));
        if (fate == Fate.LOSE_REQUEST) {
          return;
        }
        loseAnswer.compareAndSet(false, fate == Fate.LOSE_ANSWER);
        if (fate != Fate.HANG) {
          server.getOutputStream().write(buffer, 0, size);
        }
      }
    } catch (IOException e) {
      // One side has gone, and the other is closed with it.
    } finally {
      clients.remove(client);
    }
  }

  private static void answer(Socket server, Socket client, AtomicBoolean lose) {
    try (client) {
      byte[] buffer = new byte[65_536];
      for (int size = server.getInputStream().read(buffer);
          size > 0 && !lose.get();
          size = server.getInputStream().read(buffer)) {
        client.getOutputStream().write(buffer, 0, size);
      }
    } catch (IOException e) {
      // As above.
    }
  }

  private Socket connect() throws IOException {
    int first = turn.getAndIncrement();
    for (int tried = 0; ; tried++) {
      try {
        return new Socket(InetAddress.getLoopbackAddress(), ports[(first + tried) % ports.length]);
      } catch (ConnectException e) {
        if (tried == ports.length - 1) {
          throw e;
        }
      }
    }
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket client : clients) {
      client.close();
    }
  }
}
