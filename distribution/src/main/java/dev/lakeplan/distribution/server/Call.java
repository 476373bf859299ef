package dev.lakeplan.distribution.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lakeplan.planner.Client;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.exceptions.BadRequestException;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;

/** A request, as a route sees it. */
public final class Call {
  /** The largest request body. */
  public static final int MAX_BODY_BYTES = 16 << 20;

  private final Request request;
  private final Caller caller;
  private final Map<String, String> rawVariables;

  Call(Request request, Caller caller, Map<String, String> rawVariables) {
    this.request = request;
    this.caller = caller;
    this.rawVariables = rawVariables;
  }

  /** The kind of client that calls. */
  public Client client() {
    return caller.client();
  }

  /** The decoded segment that stands for {@code {name}} in the route's path. */
  public String variable(String name) {
    String raw = requireNonNull(rawVariables.get(name), name);
    // Older Java clients write a space as '+'. No Java client leaves a real '+' unescaped.
    return URLDecoder.decode(caller.java() ? raw : raw.replace("+", "%2B"), UTF_8);
  }

  /** A decoded query parameter. */
  public Optional<String> query(String name) {
    return Optional.ofNullable(Request.extractQueryParameters(request).getValue(name));
  }

  /** Reads the body. It can be read once. */
  public byte[] body() {
    long declared = request.getLength();
    if (declared > MAX_BODY_BYTES) {
      throw tooLarge();
    }
    try {
      // Memory is taken as bytes arrive, not as they are announced.
      byte[] body = Content.Source.asInputStream(request).readNBytes(MAX_BODY_BYTES + 1);
      if (body.length > MAX_BODY_BYTES) {
        throw tooLarge();
      }
      return body;
    } catch (IOException e) {
      throw new BadRequestException(e, "Cannot read the request body: %s", e.getMessage());
    }
  }

  private static HttpStatusException tooLarge() {
    return new HttpStatusException(
        413, "The request body is over the limit of " + (MAX_BODY_BYTES >> 20) + " MiB");
  }
}
