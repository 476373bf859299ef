package dev.lakeplan.distribution.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lakeplan.distribution.config.Grant;
import dev.lakeplan.distribution.config.ServerConfig;
import dev.lakeplan.planner.Client;
import dev.lakeplan.planner.core.internal.MemoryBudget;
import dev.lakeplan.planner.core.internal.engine.Exchange;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.net.URLDecoder;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.rest.RESTCatalogProperties.ScanPlanningMode;
import org.eclipse.jetty.http.HttpField;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;
import org.jspecify.annotations.Nullable;

/** A request, as a route sees it. */
public final class Call implements AutoCloseable {
  /** The largest request body. */
  public static final int MAX_BODY_BYTES = 16 << 20;

  private final Request request;
  private final BodyMemory bodyMemory;
  private MemoryBudget.Lease lease = MemoryBudget.Lease.NONE;
  private byte @Nullable [] body;

  private final Caller caller;
  private final Map<String, String> rawVariables;

  Call(Request request, Caller caller, Map<String, String> rawVariables, BodyMemory bodyMemory) {
    this.bodyMemory = bodyMemory;
    this.request = request;
    this.caller = caller;
    this.rawVariables = rawVariables;
  }

  /** The kind of client that calls. */
  public Client client() {
    return caller.client();
  }

  /** Whether the caller is the catalog jar, or its delegate. */
  public boolean isOfCatalogJar() {
    return caller.catalogJar();
  }

  /** The kind of client, in a word or two. */
  public String clientName() {
    return caller.catalogJar()
        ? "catalog jar"
        : caller.java() ? "Java client" : caller.pyIceberg() ? "PyIceberg" : "REST client";
  }

  /** The planning mode that a table's config gives this caller. If empty, the caller chooses. */
  public Optional<ScanPlanningMode> planningMode(ServerConfig config, int formatVersion) {
    // The catalog jar replaces the client's planner, and leaves alone a table that has another.
    return caller.catalogJar()
        ? Optional.of(ScanPlanningMode.CLIENT)
        : config.planningModeFor(client(), formatVersion).filter(caller::copesWith);
  }

  /** What the catalog's config must tell this caller, beyond what it tells all. */
  public Map<String, String> configOverrides() {
    return caller.catalogJar() ? Map.of(Exchange.VERSIONS_PROPERTY, Exchange.VERSION) : Map.of();
  }

  /**
   * Whether the body is a scan of the catalog jar, and not Iceberg's JSON.
   *
   * @throws HttpStatusException if it is such a scan, in a version that this server does not know
   */
  public boolean hasEngineScan() {
    String type = Objects.requireNonNullElse(request.getHeaders().get(HttpHeader.CONTENT_TYPE), "");
    if (!type.toLowerCase(Locale.ROOT).startsWith(Exchange.REQUEST_TYPE)) {
      return false;
    }
    if (!Exchange.matches(type, Exchange.REQUEST_TYPE)) {
      throw new HttpStatusException(
          415, "This server reads only " + Exchange.versioned(Exchange.REQUEST_TYPE));
    }
    return true;
  }

  /** The decoded segment that stands for {@code {name}} in the route's path. */
  public String variable(String name) {
    String raw = requireNonNull(rawVariables.get(name), name);
    // Older Java clients write a space as '+'. No Java client leaves a real '+' unescaped.
    return URLDecoder.decode(caller.java() ? raw : raw.replace("+", "%2B"), UTF_8);
  }

  /** The request's path and query, still encoded. */
  public String rawTarget() {
    return request.getHttpURI().getPathQuery();
  }

  /** What stands for {@code {name}} in the route's path, still encoded. */
  public Optional<String> rawVariable(String name) {
    return Optional.ofNullable(rawVariables.get(name));
  }

  /** The request's headers, by their names in lower case. */
  public Map<String, List<String>> headers() {
    return request.getHeaders().stream()
        .collect(
            Collectors.groupingBy(
                HttpField::getLowerCaseName,
                Collectors.mapping(HttpField::getValue, Collectors.toList())));
  }

  /** What the logs and the reply's {@code X-Request-Id} call this request. */
  public String id() {
    return RequestIds.of(request);
  }

  /** What the caller may do. */
  public Grant grant() {
    return Gate.grantOf(request);
  }

  /** A decoded query parameter. */
  public Optional<String> query(String name) {
    return Optional.ofNullable(Request.extractQueryParameters(request).getValue(name));
  }

  /** Every value of a query parameter. */
  public List<String> queryValues(String name) {
    return Request.extractQueryParameters(request).getValuesOrEmpty(name);
  }

  /** Refuses a query parameter that is unknown or repeated, since that would go unnoticed. */
  public void checkQueryNames(List<String> known) {
    for (String name : Request.extractQueryParameters(request).getNames()) {
      if (!known.contains(name)) {
        throw new BadRequestException("Unknown parameter '%s'. The parameters are %s", name, known);
      }
      if (queryValues(name).size() > 1) {
        throw new BadRequestException("The parameter '%s' is given more than once", name);
      }
    }
  }

  /** The body, which is read when it is first asked for. */
  public byte[] body() {
    if (body == null) {
      body = read();
    }
    return body;
  }

  private byte[] read() {
    long declared = request.getLength();
    if (declared > MAX_BODY_BYTES) {
      throw tooLarge();
    }
    Place place = Place.of(request);
    Request arriving =
        new Request.Wrapper(request) {
          /** This is called when the client has sent no more yet. */
          @Override
          public void demand(Runnable onContent) {
            place.leave();
            super.demand(onContent);
          }
        };
    try {
      InputStream in = Content.Source.asInputStream(arriving);
      byte[] start = in.readNBytes(BodyMemory.USUAL_BYTES);
      if (start.length < BodyMemory.USUAL_BYTES) {
        lease = bodyMemory.borrow(start.length, place);
        return start;
      }
      lease = bodyMemory.borrow(declared < 0 ? MAX_BODY_BYTES : declared, place);
      byte[] whole =
          new SequenceInputStream(new ByteArrayInputStream(start), in)
              .readNBytes(MAX_BODY_BYTES + 1);
      if (whole.length > MAX_BODY_BYTES) {
        throw tooLarge();
      }
      return whole;
    } catch (IOException e) {
      throw new BadRequestException(e, "Cannot read the request body: %s", e.getMessage());
    } finally {
      place.resume();
    }
  }

  /** Runs a wait without a place among the running requests, or skips it if too many wait so. */
  public void waitAside(Runnable waiting) {
    Place place = Place.of(request);
    if (place.leave()) {
      try {
        waiting.run();
      } finally {
        place.resume();
      }
    }
  }

  /** What tells the request's connection from all others. */
  public String connection() {
    return request.getConnectionMetaData().getId();
  }

  /** Gives back the memory that the body was allowed, once the reply is written. */
  @Override
  public void close() {
    lease.close();
  }

  private static HttpStatusException tooLarge() {
    return new HttpStatusException(
        413, "The request body is over the limit of " + (MAX_BODY_BYTES >> 20) + " MiB");
  }
}
