package dev.lakeplan.distribution.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakeplan.distribution.server.Access;
import dev.lakeplan.distribution.server.Reply;
import dev.lakeplan.distribution.server.Route;
import java.util.List;
import org.apache.iceberg.rest.Endpoint;
import org.apache.iceberg.rest.responses.ConfigResponse;

/** The routes that describe the server itself. */
final class ServiceRoutes {
  private static final byte[] HEALTHY = "{\"status\":\"ok\"}".getBytes(UTF_8);

  private final ConfigResponse config;

  ServiceRoutes(List<Route> advertised) {
    config =
        ConfigResponse.builder()
            .withEndpoints(
                advertised.stream()
                    .map(route -> Endpoint.create(route.method(), route.path()))
                    .toList())
            .build();
  }

  List<Route> routes() {
    return List.of(
        new Route("GET", "/v1/config", Access.READ, call -> RestJson.reply(config)),
        new Route(
            "GET", "/health", Access.OPEN, call -> new Reply.Json(out -> out.write(HEALTHY))));
  }
}
