package dev.lakeplan.distribution.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.util.concurrent.Uninterruptibles;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.lakeplan.distribution.testing.Http;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * A proxy that serves a server under {@code /lake}, and holds its token, so that the browser needs
 * none. The warehouse {@code far} gets a prefix and a separator. It can delay and fail requests.
 */
final class Relay implements AutoCloseable {
  private static final String FAR_CONFIG =
      """
      {"defaults": {"prefix": "unused", "namespace-separator": "%7E"},
       "overrides": {"prefix": "far/a%2Fb"}}
      """;

  /** The paths and queries that were asked for. */
  final List<String> seen = new CopyOnWriteArrayList<>();

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Map<String, CountDownLatch> held = new ConcurrentHashMap<>();
  private final Set<String> failing = ConcurrentHashMap.newKeySet();
  private final HttpServer proxy;
  private final Http server;

  Relay(Http server) throws IOException {
    this.server = server;
    proxy = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    proxy.setExecutor(threads);
    proxy.createContext("/lake", this::serve);
    proxy.start();
  }

  String console() {
    return "http://127.0.0.1:" + proxy.getAddress().getPort() + "/lake/ui/";
  }

  /** Keeps back the answers to targets with this part, until the latch is counted down. */
  CountDownLatch hold(String part) {
    return held.computeIfAbsent(part, added -> new CountDownLatch(1));
  }

  void failOnce(String part) {
    failing.add(part);
  }

  private void serve(HttpExchange exchange) throws IOException {
    String target = exchange.getRequestURI().toString().substring("/lake".length());
    seen.add(target);
    if (failing.removeIf(target::contains)) {
      send(exchange, 502, "<h1>Bad gateway</h1>");
    } else if (target.equals("/v1/config?warehouse=far")) {
      send(exchange, 200, FAR_CONFIG);
    } else {
      Http.Answer answer =
          server.get(target.replace("/far/a%2Fb/", "/").replaceAll("%7E|~", "%1F"));
      held.forEach(
          (part, latch) -> {
            if (target.contains(part)) {
              Uninterruptibles.awaitUninterruptibly(latch, Duration.ofMinutes(1));
            }
          });
      for (String header : List.of("Content-Type", "Content-Security-Policy")) {
        answer
            .headers()
            .firstValue(header)
            .ifPresent(value -> exchange.getResponseHeaders().set(header, value));
      }
      send(exchange, answer.status(), answer.text());
    }
  }

  private static void send(HttpExchange exchange, int status, String text) throws IOException {
    try (exchange) {
      byte[] body = text.getBytes(UTF_8);
      exchange.sendResponseHeaders(status, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  @Override
  public void close() {
    held.values().forEach(CountDownLatch::countDown);
    proxy.stop(0);
    threads.shutdown();
  }
}
