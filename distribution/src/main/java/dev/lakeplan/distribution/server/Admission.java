package dev.lakeplan.distribution.server;

import dev.lakeplan.distribution.config.LoadLimits;
import java.time.Duration;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.handler.QoSHandler;
import org.eclipse.jetty.util.Callback;

/** Runs a bounded number of requests, queues a bounded number more, and turns the rest away. */
final class Admission extends QoSHandler {
  /** How long a request may wait for its turn, or for memory. */
  static final Duration PATIENCE = Duration.ofSeconds(30);

  static final String BUSY = "The server is busy, and has not run this request. Try again";

  Admission(Handler next, LoadLimits limits, RouteTable routes) {
    super(next);
    setMaxRequestCount(limits.maxActiveRequests());
    setMaxSuspendedRequestCount(limits.maxQueuedRequests());
    setMaxSuspend(PATIENCE);
    // A busy server is still alive.
    routes.routes().stream()
        .filter(route -> route.access() == Access.OPEN)
        .forEach(route -> excludePath(route.servedPath()));
  }

  /** Most clients send their whole body before they read. Cut off, they never see the refusal. */
  @Override
  protected void reject(Request request, Response response, Callback callback, int status) {
    Runnable refuse = () -> Response.writeError(request, response, callback, status, BUSY);
    if (request.getHeaders().contains(HttpHeader.EXPECT)) {
      refuse.run();
    } else {
      Content.Source.consumeAll(request, Callback.from(refuse, callback::failed));
    }
  }
}
