package dev.lakeplan.distribution.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKSet;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** Publishes a discovery document and a key on loopback. */
public final class OidcProvider implements AutoCloseable {
  public final AtomicInteger fetches = new AtomicInteger();
  public final String issuer;
  private final HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
  private volatile JWK key;

  public OidcProvider(JWK first) throws IOException {
    key = first;
    issuer = "http://127.0.0.1:" + server.getAddress().getPort() + "/realm";
    serve(
        "/realm/.well-known/openid-configuration",
        () -> "{\"issuer\": \"%s\", \"jwks_uri\": \"%1$s/keys\"}".formatted(issuer));
    serve(
        "/realm/keys",
        () -> {
          fetches.incrementAndGet();
          return new JWKSet(key).toString();
        });
    server.start();
  }

  public void publish(JWK next) {
    key = next;
  }

  private void serve(String path, Supplier<String> document) {
    server.createContext(
        path,
        exchange -> {
          byte[] body = document.get().getBytes(UTF_8);
          exchange.sendResponseHeaders(200, body.length);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
