package dev.lakeplan.distribution.access;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeplan.distribution.config.Key;
import dev.lakeplan.distribution.server.Route;
import dev.lakeplan.distribution.testing.TestServer;
import dev.lakeplan.testing.Http;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Walks the server's own table of routes, so a new route is covered without a word here. */
class EveryRouteTest {
  /** Written out, and not read from the routes, which could be wrong about themselves. */
  private static final Pattern READS =
      Pattern.compile(
          "(GET|HEAD) .*|POST .*/\\{table}/(plan|tasks|metrics|sign)|DELETE .*/plan/\\{plan-id}"
              + "|POST /v1/(oauth/tokens|s3/sign|s3-?sign/\\{grant})");

  private static final List<String> OPEN = List.of("/health", "/ready");

  /** They show a token that is limited to namespaces nothing of the others. */
  private static final List<String> NEUTRAL =
      List.of("GET /v1/config", "GET /v1/namespaces", "GET /ui", "GET /ui/");

  private static final String BODY =
      """
      {"namespace": ["db"], "source": ID, "destination": ID, "table-changes": [{"identifier": ID}],
       "method": "GET", "plan-task": "W10="}
      """
          .replace("ID", "{\"namespace\": [\"db\"], \"name\": \"db\"}");

  @TempDir private Path folder;

  @Test
  void everyRouteOfOurOwnCatalogIsGuarded() {
    try (TestServer server = new TestServer(folder, Map.of(), Tokens.SETTINGS)) {
      walk(server);
    }
  }

  @Test
  void soIsEveryRouteInFrontOfAnotherCatalog() {
    try (TestServer upstream = new TestServer(folder, Map.of());
        TestServer server = new TestServer(folder, Map.of(), fronting(upstream))) {
      walk(server);
    }
  }

  @Test
  void aTrustedUpstreamJudgesOnlyTheRoutesThatAskIt() {
    try (TestServer upstream =
            new TestServer(
                folder, Map.of(), Map.of("LAKEPLAN_AUTH_TOKENS_THEIRS_SECRET", "theirs"));
        TestServer server =
            new TestServer(folder, Map.of(Key.TRUST_UPSTREAM, "true"), fronting(upstream))) {
      for (Route route : server.routes()) {
        if (!OPEN.contains(route.path())) {
          assertThat(call(server.http(), route).status()).as("%s", route).isEqualTo(401);
        }
      }
      server.http().bearer("theirs").get("/v1/namespaces").ok();
      server.http().bearer("theirs").get("/metrics").assertError(401);
      server.http().bearer("writer").get("/v1/namespaces").assertError(401);
    }
  }

  private static Map<String, String> fronting(TestServer upstream) {
    Map<String, String> settings = new HashMap<>(Tokens.SETTINGS);
    settings.put("LAKEPLAN_CATALOG_TYPE", "rest");
    settings.put("LAKEPLAN_CATALOG_URI", upstream.http().server().toString());
    return settings;
  }

  private static void walk(TestServer server) {
    assertThat(server.routes()).hasSizeGreaterThan(30);
    Http anyone = server.http();
    for (Route route : server.routes()) {
      String name = route.method() + " " + route.servedPath();
      if (OPEN.contains(route.path())) {
        assertThat(call(anyone, route).status()).as(name).isEqualTo(200);
        continue;
      }
      for (Http stranger :
          List.of(anyone, anyone.bearer("writer2"), anyone.with("Authorization", "Basic writer"))) {
        Http.Answer refusal = call(stranger, route);
        assertThat(refusal.status()).as(name).isEqualTo(401);
        assertThat(refusal.headers().firstValue("WWW-Authenticate").orElse(""))
            .startsWith("Bearer");
      }
      assertThat(call(anyone.bearer("reader"), route).status() == 403)
          .as("%s is closed to a reader", name)
          .isEqualTo(!READS.matcher(name).matches());
      assertThat(call(anyone.bearer("sales"), route).status() == 403)
          .as("%s is closed to a token of another namespace", name)
          .isEqualTo(!NEUTRAL.contains(name));
      assertThat(call(anyone.bearer("writer"), route).status()).as(name).isNotIn(401, 403);
    }
    anyone.get("/no-such-route").assertError(401, "needs a token");
  }

  private static Http.Answer call(Http http, Route route) {
    return http.send(
        route.method(),
        route.servedPath().replaceAll("\\{[^}]+}", "db"),
        route.method().equals("POST")
            ? HttpRequest.BodyPublishers.ofString(
                route.path().matches(".*/(compact-manifests|index|expire|clean|upkeep|jobs)")
                    ? "{}"
                    : BODY)
            : HttpRequest.BodyPublishers.noBody());
  }
}
