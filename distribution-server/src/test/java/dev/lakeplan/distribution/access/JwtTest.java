package dev.lakeplan.distribution.access;

import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSObject;
import com.nimbusds.jose.JWSSigner;
import com.nimbusds.jose.Payload;
import com.nimbusds.jose.crypto.ECDSASigner;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.PlainJWT;
import com.nimbusds.jwt.SignedJWT;
import dev.lakeplan.distribution.config.Key;
import dev.lakeplan.distribution.testing.OidcProvider;
import dev.lakeplan.distribution.testing.TestServer;
import dev.lakeplan.testing.Http;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JwtTest {
  private static final String CREATE = "{'namespace': ['%s']}";

  private static RSAKey key;

  private OidcProvider provider;
  private String issuer;
  private TestServer server;
  @TempDir private Path folder;

  @BeforeAll
  static void makeKey() throws JOSEException {
    key = new RSAKeyGenerator(2048).keyID("first").generate();
  }

  @BeforeEach
  void startProvider() throws IOException {
    provider = new OidcProvider(key);
    issuer = provider.issuer;
  }

  @AfterEach
  void stop() {
    server.close();
    provider.close();
  }

  private void serve(Map<Key, String> more) {
    Map<Key, String> settings = new HashMap<>(more);
    settings.putAll(Map.of(Key.OIDC_ISSUER, issuer, Key.OIDC_AUDIENCE, "lakeplan"));
    server = new TestServer(folder, settings, Tokens.SETTINGS);
  }

  private JWTClaimsSet.Builder claims() {
    return new JWTClaimsSet.Builder()
        .issuer(issuer)
        .subject("etl")
        .audience(List.of("other", "lakeplan"))
        .expirationTime(inMinutes(10))
        .claim("scope", "openid lakeplan:read");
  }

  private static Date inMinutes(int minutes) {
    return Date.from(Instant.now().plus(Duration.ofMinutes(minutes)));
  }

  private Http signed(JWTClaimsSet.Builder claims, JWSAlgorithm algorithm, String id, JWSSigner by)
      throws JOSEException {
    SignedJWT jwt =
        new SignedJWT(new JWSHeader.Builder(algorithm).keyID(id).build(), claims.build());
    jwt.sign(by);
    return server.http().bearer(jwt.serialize());
  }

  private Http signed(JWTClaimsSet.Builder claims) throws JOSEException {
    return signed(claims, JWSAlgorithm.RS256, key.getKeyID(), new RSASSASigner(key));
  }

  @Test
  void scopesGiveAccessBesideFixedTokens() throws JOSEException {
    serve(Map.of());

    signed(claims()).get("/v1/namespaces").ok();
    signed(claims()).post("/v1/namespaces", CREATE, "a").assertError(403, "etl may only read");
    signed(claims().claim("scope", "lakeplan:write")).post("/v1/namespaces", CREATE, "a").ok();
    signed(claims().claim("scope", "lakeplan:reader"))
        .get("/v1/config")
        .assertError(403, "neither");
    server.http().bearer("reader").get("/v1/config").ok();
    assertThat(provider.fetches).hasValue(1);
  }

  @Test
  void aTokenThatIsNotTheIssuersForUsAndForNowIsRefused() throws JOSEException {
    serve(Map.of());
    ECKey foreign = new ECKeyGenerator(Curve.P_256).generate();
    RSAKey forged = new RSAKeyGenerator(2048).generate();

    for (Http caller :
        List.of(
            signed(claims().expirationTime(inMinutes(-2))),
            signed(claims().expirationTime(null)),
            signed(claims().notBeforeTime(inMinutes(5))),
            signed(claims().issuer(issuer + "2")),
            signed(claims().audience("other")),
            signed(claims().audience(List.of())),
            signed(claims(), JWSAlgorithm.RS256, "first", new RSASSASigner(forged)),
            signed(claims(), JWSAlgorithm.ES256, "a", new ECDSASigner(foreign)),
            signed(claims(), JWSAlgorithm.ES256, "b", new ECDSASigner(foreign)),
            signed(claims(), JWSAlgorithm.ES256, "c", new ECDSASigner(foreign)),
            signed(
                claims(),
                JWSAlgorithm.HS256,
                "first",
                new MACSigner(key.toPublicKey().getEncoded())),
            server.http().bearer(new PlainJWT(claims().build()).serialize()),
            server.http().bearer("bnVsbA.e30.e30"))) {
      caller.get("/v1/config").assertError(401);
    }
    assertThat(provider.fetches).as("unknown keys cause few fetches").hasValueLessThan(4);
  }

  @Test
  void anExpiryOfNullIsNone() throws JOSEException {
    serve(Map.of());
    JWSObject jwt =
        new JWSObject(
            new JWSHeader(JWSAlgorithm.RS256),
            new Payload(claims().expirationTime(null).build().toJSONObject(true)));
    jwt.sign(new RSASSASigner(key));

    assertThat(jwt.getPayload().toString()).contains("\"exp\":null");
    server.http().bearer(jwt.serialize()).get("/v1/config").assertError(401, "exp");
  }

  @Test
  void aNewKeyIsFetchedWhenATokenNamesIt() throws JOSEException {
    serve(Map.of(Key.OIDC_JWKS_URI, issuer + "/keys"));
    signed(claims()).get("/v1/config").ok();
    ECKey next = new ECKeyGenerator(Curve.P_256).keyID("second").generate();
    provider.publish(next);

    signed(claims(), JWSAlgorithm.ES256, "second", new ECDSASigner(next)).get("/v1/config").ok();
    signed(claims()).get("/v1/config").assertError(401);
  }

  @Test
  void withoutKeysATokenIsNeitherAcceptedNorCalledBad() throws JOSEException {
    serve(Map.of(Key.OIDC_JWKS_URI, issuer + "/missing"));

    for (int i = 0; i < 4; i++) {
      signed(claims()).get("/v1/config").assertError(503, "out of reach");
    }
    server.http().bearer("reader").get("/v1/config").ok();
  }

  @Test
  void aClaimLimitsATokenToNamespacesAndItsAbsenceToNone() throws JOSEException {
    serve(
        Map.of(
            Key.OIDC_SCOPE_CLAIM,
            "roles",
            Key.OIDC_WRITE_SCOPE,
            "w",
            Key.OIDC_NAMESPACES_CLAIM,
            "ns"));
    JWTClaimsSet.Builder writer = claims().claim("roles", List.of("w"));

    signed(writer).post("/v1/namespaces", CREATE, "a").assertError(403, "namespaces []");
    signed(writer.claim("ns", List.of("a"))).post("/v1/namespaces", CREATE, "a").ok();
    signed(writer).post("/v1/namespaces", CREATE, "b").assertError(403, "namespaces [a]");
    signed(writer.claim("ns", "*")).post("/v1/namespaces", CREATE, "b").ok();
  }
}
