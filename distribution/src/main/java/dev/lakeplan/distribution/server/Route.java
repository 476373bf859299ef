package dev.lakeplan.distribution.server;

import java.util.function.Function;
import org.apache.iceberg.rest.Endpoint;

/**
 * One method on one path.
 *
 * @param path as in Iceberg's OpenAPI document, where {@code {name}} stands for one segment. The
 *     server has no {@code {prefix}}.
 * @param waits whether it is a long poll, which must not take the place of a request that has work
 */
public record Route(
    String method, String path, Access access, Function<Call, Reply> action, boolean waits) {
  /** A route that answers as soon as it can. */
  public Route(String method, String path, Access access, Function<Call, Reply> action) {
    this(method, path, access, action, false);
  }

  /** The route for an endpoint of Iceberg's protocol. */
  public static Route of(Endpoint endpoint, Access access, Function<Call, Reply> action) {
    return new Route(endpoint.httpMethod(), endpoint.path(), access, action);
  }

  /** The path as it is served. */
  public String servedPath() {
    return path.replace("/{prefix}", "");
  }

  @Override
  public String toString() {
    return method + " " + path;
  }
}
