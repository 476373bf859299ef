package dev.lakeplan.distribution.server;

import dev.lakeplan.batch.Workspace;
import dev.lakeplan.distribution.config.Secrets;
import dev.lakeplan.lookahead.spi.FollowException;
import dev.lakeplan.planner.PlanningException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.util.function.Consumer;
import org.apache.iceberg.exceptions.ServiceUnavailableException;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/** Serves each request by its route. This is the one place where a failure is logged. */
final class Dispatcher extends Handler.Abstract {
  private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);

  private final RouteTable routes;
  private final Secrets secrets;
  private final BodyMemory bodyMemory = new BodyMemory();
  private volatile Spool.Space spools = new Spool.Space(Workspace.defaults().spillFolder());

  Dispatcher(RouteTable routes, Secrets secrets) {
    this.routes = routes;
    this.secrets = secrets;
  }

  void spoolIn(Spool.Space space) {
    spools = space;
  }

  @Override
  public boolean handle(Request request, Response response, Callback callback) {
    // A long plan is not an idle connection. Reads and writes that stall still time out.
    request.addIdleTimeoutListener(timeout -> false);
    Access access = Access.OPEN;
    MDC.MDCCloseable marked = RequestIds.inLogs(request);
    try {
      RouteTable.Match match =
          routes.matchOf(request).orElseThrow(() -> noRoute(request, response));
      access = match.route().access();
      answer(match, request, response, callback);
    } catch (RuntimeException | Error e) {
      fail(access == Access.READ ? ErrorModel.ofRead(e) : ErrorModel.of(e), e, response, callback);
    } finally {
      marked.close();
    }
    return true;
  }

  private void answer(
      RouteTable.Match match, Request request, Response response, Callback callback) {
    Caller caller = Caller.of(request.getHeaders());
    caller.check(match.route().access());
    try (Call call = new Call(request, caller, match.rawVariables(), bodyMemory)) {
      Reply reply = match.route().action().apply(call);
      if (reply instanceof Reply.Json json) {
        response.getHeaders().put(ResponseStream.JSON);
        send(json.body(), request, response, callback);
      } else if (reply instanceof Reply.Typed typed) {
        response.getHeaders().put(HttpHeader.CONTENT_TYPE, typed.contentType());
        send(typed.body(), request, response, callback);
      } else if (reply instanceof Reply.Whole whole) {
        if (response.getStatus() != HttpStatus.UNAUTHORIZED_401) { // As the gate has left a page.
          response.setStatus(whole.status());
        }
        whole.headers().forEach(response.getHeaders()::put);
        send(whole.body().duplicate(), request, response, callback);
      } else {
        response.setStatus(204);
        callback.succeeded();
      }
    }
  }

  private HttpStatusException noRoute(Request request, Response response) {
    String allowed = String.join(", ", routes.methodsAt(request.getHttpURI().getPath()));
    if (allowed.isEmpty()) {
      return new HttpStatusException(404, "No route for " + describe(request));
    }
    response.getHeaders().put(HttpHeader.ALLOW, allowed);
    return new HttpStatusException(
        405, "No route for " + describe(request) + ". That path takes " + allowed);
  }

  /** A large body must not stay on the heap for as long as a slow client likes. */
  private void send(ByteBuffer whole, Request request, Response response, Callback callback) {
    if (whole.remaining() <= 4 * ResponseStream.BUFFER_BYTES) {
      response.write(true, whole, callback);
    } else {
      response.getHeaders().put(HttpHeader.CONTENT_LENGTH, whole.remaining());
      stream(out -> Channels.newChannel(out).write(whole), request, response, callback);
    }
  }

  private void send(Reply.Body body, Request request, Response response, Callback callback) {
    if (Gzip.suits(request)) {
      response.getHeaders().put(HttpHeader.CONTENT_ENCODING, "gzip");
      stream(out -> Gzip.compress(body, out), request, response, callback);
    } else {
      stream(body, request, response, callback);
    }
  }

  private void stream(Reply.Body body, Request request, Response response, Callback callback) {
    Consumer<Throwable> left =
        cause -> {
          LOG.debug("{}: the client left", describe(request));
          callback.failed(new AbortException(cause));
        };
    ResponseStream out = new ResponseStream(response, spools);
    boolean written = false;
    try {
      body.writeTo(out);
      written = true;
    } catch (IOException | RuntimeException e) {
      if (out.peerLost()) {
        left.accept(e);
      } else {
        fail(failureInBody(e), e, response, callback);
      }
    } finally {
      if (written) {
        out.finish(Callback.from(callback::succeeded, left));
      } else {
        out.abandon();
      }
    }
  }

  /** The route has acted, and may have committed. Only the planner can still blame the request. */
  private static ErrorModel failureInBody(Exception failure) {
    ErrorModel error = ErrorModel.ofRead(failure);
    return failure instanceof PlanningException
            || failure instanceof FollowException
            || failure instanceof ServiceUnavailableException
        ? error
        : new ErrorModel(500, error.type(), error.message());
  }

  private void fail(ErrorModel error, Throwable cause, Response response, Callback callback) {
    String request = describe(response.getRequest());
    ErrorModel shown = error.hiding(secrets);
    if (Failures.ofStorage(cause).isPresent() && error.code() >= 500) {
      LOG.error("{} failed: {}", request, shown.message());
    } else if ((error.code() < 500 || error.code() == 503) && !response.isCommitted()) {
      LOG.debug("{}: {}", request, shown);
    } else if (cause instanceof PlanningException || cause instanceof HttpStatusException) {
      LOG.error("{} failed: {}", request, shown.message());
    } else {
      String reason = Failures.ofMemory(cause).orElseGet(() -> stackTrace(cause));
      LOG.error("{} failed: {}", request, secrets.hideIn(reason));
    }
    if (response.isCommitted()) {
      callback.failed(new AbortException(cause));
    } else {
      shown.sendAfterBody(response.getRequest(), response, callback);
    }
  }

  private static String describe(Request request) {
    return request.getMethod() + " " + request.getHttpURI().getPath();
  }

  private static String stackTrace(Throwable failure) {
    StringWriter text = new StringWriter();
    failure.printStackTrace(new PrintWriter(text));
    return text.toString().stripTrailing();
  }
}
