package dev.lakeplan.distribution.server;

import dev.lakeplan.distribution.config.AccessConfig;
import dev.lakeplan.distribution.config.Secrets;
import dev.lakeplan.distribution.config.ServerConfig;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.channels.UnresolvedAddressException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.ErrorHandler;
import org.eclipse.jetty.server.handler.GracefulHandler;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.HostPort;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves a route table on one port. */
public final class HttpServer implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(HttpServer.class);
  private static final int MAX_HEADER_BYTES = 64 << 10;

  /** For connections, health checks and refusals, beside the requests that run. */
  private static final int SPARE_THREADS = 16 + Runtime.getRuntime().availableProcessors();

  /** A client that stops sending or reading in mid-request holds a place, or room on disk. */
  private static final Duration STALL_TIMEOUT = Duration.ofSeconds(45);

  private static final Duration IDLE_TIMEOUT = Duration.ofMinutes(5);
  private static final Duration DRAIN_TIMEOUT = Duration.ofSeconds(20);

  /** Names may hold '/', '%' and the namespace separator. No path is ever mapped to a file. */
  private static final UriCompliance ESCAPED_NAMES =
      UriCompliance.DEFAULT.with(
          "ESCAPED_NAMES",
          UriCompliance.Violation.AMBIGUOUS_PATH_SEPARATOR,
          UriCompliance.Violation.AMBIGUOUS_PATH_ENCODING,
          UriCompliance.Violation.SUSPICIOUS_PATH_CHARACTERS);

  private final RouteTable routes;
  private final Dispatcher dispatcher;
  private final Server jetty;
  private final GracefulHandler running;
  private final String scheme;
  private final ServerConnector connector;

  /**
   * Takes the port. Requests wait until {@link #start}.
   *
   * @throws UncheckedIOException if the address is in use, or is not one of this machine
   */
  public HttpServer(
      ServerConfig config,
      Optional<AccessConfig.Keystore> tls,
      Guard guard,
      RouteTable routes,
      Secrets secrets) {
    QueuedThreadPool threads =
        new QueuedThreadPool(
            config.load().maxActiveRequests()
                + Admission.MAX_LONG_POLLS
                + Admission.MAX_ASIDE
                + SPARE_THREADS);
    threads.setName("http");
    this.routes = routes;
    jetty = new Server(threads);
    dispatcher = new Dispatcher(routes, secrets);
    Handler admitted = Admission.before(dispatcher, config.load(), routes);
    running = new GracefulHandler(new Gate(admitted, routes, guard));
    jetty.setHandler(running);
    jetty.setErrorHandler(HttpServer::sendJettyError);

    HttpConfiguration http = new HttpConfiguration();
    http.setUriCompliance(ESCAPED_NAMES);
    http.setRequestHeaderSize(MAX_HEADER_BYTES);
    http.setSendServerVersion(false);
    http.setIdleTimeout(STALL_TIMEOUT.toMillis());
    HttpConnectionFactory plain = new HttpConnectionFactory(http);
    scheme = tls.isPresent() ? "https" : "http";
    if (tls.isPresent()) {
      // Probes and load balancers call by address, which no certificate names.
      http.addCustomizer(new SecureRequestCustomizer(false));
      connector = new ServerConnector(jetty, Tls.connections(tls.get(), jetty), plain);
    } else {
      connector = new ServerConnector(jetty, plain);
    }
    connector.setHost(config.host());
    connector.setPort(config.port());
    connector.setIdleTimeout(IDLE_TIMEOUT.toMillis());
    connector.setAcceptQueueSize(1024);
    jetty.addConnector(connector);
    try {
      connector.open();
    } catch (IOException e) {
      throw new UncheckedIOException(
          "Cannot listen on %s:%d: %s".formatted(config.host(), config.port(), reason(e)), e);
    }
  }

  private static String reason(IOException bindFailure) {
    Throwable cause = Objects.requireNonNullElse(bindFailure.getCause(), bindFailure);
    return cause instanceof UnresolvedAddressException
        ? "Unknown host. Choose another with --host"
        : cause.getMessage() + ". Choose another with --port or --host";
  }

  private static boolean sendJettyError(Request request, Response response, Callback callback) {
    int code = response.getStatus();
    Object message = request.getAttribute(ErrorHandler.ERROR_MESSAGE);
    ErrorModel.of(code, Objects.toString(message, HttpStatus.getMessage(code)))
        .send(response, callback);
    return true;
  }

  /** Tells the listeners of each request. Call it before {@link #start}. */
  public void report(Collection<RequestListener> listeners) {
    jetty.setRequestLog(
        (request, response) -> {
          Duration time = Duration.ofNanos(System.nanoTime() - request.getBeginNanoTime());
          Optional<Route> route = routes.routeOf(request);
          listeners.forEach(listener -> listener.ended(route, response.getStatus(), time));
        });
  }

  /** Chooses where replies wait for slow clients, by default the system's temporary folder. */
  public void spoolIn(Path folder) {
    dispatcher.spoolIn(new Spool.Space(folder));
  }

  /** Starts to answer. */
  public void start() {
    try {
      jetty.start();
    } catch (Exception e) {
      throw new IllegalStateException("Cannot start the server: " + e.getMessage(), e);
    }
  }

  /** The server's address, with the port that it was given. */
  public URI uri() {
    return URI.create(
        scheme
            + "://"
            + HostPort.normalizeHost(connector.getHost())
            + ":"
            + connector.getLocalPort());
  }

  /** Waits until the server has stopped. */
  public void join() throws InterruptedException {
    jetty.join();
  }

  /** Answers new requests with 503, lets the running ones finish, and stops. */
  @Override
  public void close() {
    // Jetty's own graceful stop would cut off a client that pauses for a second.
    try {
      running.shutdown().get(DRAIN_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException | TimeoutException e) {
      LOG.warn("Stopping with {} requests unfinished", running.getCurrentRequestCount());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    try {
      jetty.stop();
    } catch (Exception e) {
      LOG.warn("Cannot stop cleanly: {}", e.toString());
    }
    connector.close();
  }
}
