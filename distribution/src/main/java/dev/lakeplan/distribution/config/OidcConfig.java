package dev.lakeplan.distribution.config;

import java.net.URI;
import java.util.Objects;
import java.util.Optional;

/**
 * The provider whose JWTs are accepted, and how their claims give access.
 *
 * @param jwksUri its key set; if empty, the one that its discovery document names
 * @param namespacesClaim if present, each token reaches only the namespaces in that claim
 */
public record OidcConfig(
    String issuer,
    String audience,
    Optional<URI> jwksUri,
    String scopeClaim,
    String readScope,
    String writeScope,
    Optional<String> namespacesClaim) {
  /**
   * Reads a URL from which keys may be taken.
   *
   * @throws IllegalArgumentException if someone on the way could swap them
   */
  public static URI trustedUrl(String text) {
    URI url = URI.create(text);
    String host = Objects.requireNonNullElse(url.getHost(), "");
    boolean isLoopback = host.matches("localhost|127(\\.\\d+){3}|\\[::1]");
    if (host.isEmpty()
        || !("https".equals(url.getScheme()) || ("http".equals(url.getScheme()) && isLoopback))) {
      throw new IllegalArgumentException(
          "expected an https URL, or an http URL on loopback, found '" + text + "'");
    }
    return url;
  }

  static Optional<OidcConfig> parse(RawSettings raw) {
    raw.require(
        Key.OIDC_ISSUER,
        Key.OIDC_AUDIENCE,
        Key.OIDC_JWKS_URI,
        Key.OIDC_SCOPE_CLAIM,
        Key.OIDC_READ_SCOPE,
        Key.OIDC_WRITE_SCOPE,
        Key.OIDC_NAMESPACES_CLAIM);
    // Without an audience, a token for any other service of that provider would pass.
    raw.require(Key.OIDC_AUDIENCE, Key.OIDC_ISSUER);
    Optional<URI> keys = raw.one(Key.OIDC_JWKS_URI, OidcConfig::trustedUrl);
    return raw.one(
            Key.OIDC_ISSUER,
            text -> raw.has(Key.OIDC_JWKS_URI) ? Parsers.text(text) : trustedUrl(text).toString())
        .map(
            issuer ->
                new OidcConfig(
                    issuer,
                    raw.one(Key.OIDC_AUDIENCE, Parsers::text).orElse(""),
                    keys,
                    raw.one(Key.OIDC_SCOPE_CLAIM, Parsers::text).orElse("scope"),
                    raw.one(Key.OIDC_READ_SCOPE, Parsers::text).orElse("lakeplan:read"),
                    raw.one(Key.OIDC_WRITE_SCOPE, Parsers::text).orElse("lakeplan:write"),
                    raw.one(Key.OIDC_NAMESPACES_CLAIM, Parsers::text)));
  }
}
