package dev.lakeplan.distribution.server;

import static java.util.Objects.requireNonNull;

import dev.lakeplan.distribution.config.LoadLimits;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.function.Predicate;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.thread.Scheduler;

/**
 * Runs a bounded number of requests, queues a bounded number more, and turns the rest away.
 *
 * <p>A request gives its place up when its work is done. Jetty's own limiter would keep it until
 * the client has read the last byte. A request that must wait, as for the rest of its body, lends
 * its {@link Place} out meanwhile.
 */
final class Admission extends Handler.Wrapper {

  /** How long a request may wait for its turn, or for memory. */
  static final Duration PATIENCE = Duration.ofSeconds(30);

  static final String BUSY = "The server is busy, and has not run this request. Try again";

  /** Each has a thread, which mostly sleeps. */
  static final int MAX_LONG_POLLS = 128;

  /** The requests that may wait with their places lent out. Each has a thread too. */
  static final int MAX_ASIDE = 128;

  private record Exchange(Request request, Response response, Callback callback) {

    void refuse() {
      ErrorModel.of(HttpStatus.SERVICE_UNAVAILABLE_503, BUSY)
          .sendAfterBody(request, response, callback);
    }
  }

  private final int maxQueued;
  private final Predicate<Request> passing;

  /** Oldest first, each with the timer that ends its wait. */
  private final Map<Exchange, Scheduler.Task> queue = new LinkedHashMap<>();

  /** The requests that want their places back, which come before the queue. */
  private final Queue<CompletableFuture<Void>> returning = new ArrayDeque<>();

  private final Semaphore aside = new Semaphore(MAX_ASIDE);
  private int free;

  private final class Held implements Place {
    private boolean left;

    @Override
    public boolean leave() {
      if (!left && aside.tryAcquire()) {
        left = true;
        passOn();
      }
      return left;
    }

    @Override
    public void resume() {
      if (!left) {
        return;
      }
      CompletableFuture<Void> given = new CompletableFuture<>();
      synchronized (queue) {
        if (free > 0) {
          free--;
          given.complete(null);
        } else {
          returning.add(given);
        }
      }
      given.join();
      left = false;
      aside.release();
    }
  }

  private Admission(Handler next, int active, int queued, Predicate<Request> passing) {
    super(next);
    this.free = active;
    this.maxQueued = queued;
    this.passing = passing;
  }

  /**
   * Limits unqueued routes apart from other requests. A busy server is still alive, so open routes
   * pass.
   */
  static Handler before(Handler next, LoadLimits limits, RouteTable routes) {
    Predicate<Request> waits = byRoute(routes, route -> route.has(Route.Trait.UNQUEUED));
    Handler polls = new Admission(next, MAX_LONG_POLLS, 0, waits.negate());
    return new Admission(
        polls,
        limits.maxActiveRequests(),
        limits.maxQueuedRequests(),
        byRoute(routes, route -> route.has(Route.Trait.UNQUEUED) || route.access() == Access.OPEN));
  }

  private static Predicate<Request> byRoute(RouteTable routes, Predicate<Route> test) {
    return request -> routes.routeOf(request).filter(test).isPresent();
  }

  @Override
  public boolean handle(Request request, Response response, Callback callback) throws Exception {
    if (passing.test(request)) {
      return super.handle(request, response, callback);
    }
    Exchange exchange = new Exchange(request, response, callback);
    boolean admitted;
    synchronized (queue) {
      admitted = free > 0;
      if (admitted) {
        free--;
      } else if (queue.size() < maxQueued) {
        queue.put(exchange, getServer().getScheduler().schedule(() -> giveUp(exchange), PATIENCE));
        return true;
      }
    }
    if (admitted) {
      run(exchange);
    } else {
      exchange.refuse();
    }
    return true;
  }

  private void run(Exchange exchange) {
    exchange.request().setAttribute(Place.class.getName(), new Held());
    try {
      super.handle(exchange.request(), exchange.response(), exchange.callback());
    } catch (Exception | Error e) {
      exchange.callback().failed(e);
    } finally {
      passOn();
    }
  }

  /** Gives a place to the request that has waited longest. */
  private void passOn() {
    Exchange next;
    synchronized (queue) {
      if (!returning.isEmpty()) {
        returning.remove().complete(null);
        return;
      }
      if (queue.isEmpty()) {
        free++;
        return;
      }
      next = queue.keySet().iterator().next();
      requireNonNull(queue.remove(next)).cancel();
    }
    try {
      getServer().getThreadPool().execute(() -> run(next));
    } catch (RejectedExecutionException stopping) {
      next.callback().failed(stopping);
    }
  }

  private void giveUp(Exchange exchange) {
    synchronized (queue) {
      if (queue.remove(exchange) == null) {
        return;
      }
    }
    exchange.refuse();
  }
}
