package dev.lakeplan.distribution.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakeplan.distribution.server.Access;
import dev.lakeplan.distribution.server.Reply;
import dev.lakeplan.distribution.server.Route;
import dev.lakeplan.distribution.server.RouteGroup;
import java.util.List;

/** The routes that describe the server itself. */
public final class ServiceRoutes implements RouteGroup {
  private static final byte[] HEALTHY = "{\"status\":\"ok\"}".getBytes(UTF_8);

  @Override
  public List<Route> routes() {
    return List.of(
        new Route(
            "GET", "/health", Access.OPEN, call -> new Reply.Json(out -> out.write(HEALTHY))));
  }
}
