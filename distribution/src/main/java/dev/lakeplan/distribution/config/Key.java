package dev.lakeplan.distribution.config;

import java.util.Locale;

/** The settings that have a fixed name. */
public enum Key {
  WAREHOUSE,
  ALLOWED_LOCATIONS,
  HOST,
  PORT,
  BATCH_SIZE,
  CACHE_DIR,
  CACHE_SIZE,
  SPILL_DIR,
  SINGLE_WRITER,
  ALWAYS_SEND_STATS,
  SCAN_PLANNING_MODE,
  MAX_ACTIVE_REQUESTS,
  MAX_QUEUED_REQUESTS,
  UPSTREAM_TIMEOUT,
  DRAIN_DELAY,
  LOG_FORMAT,
  KEEP_INDEXED,
  KEEP_INDEXED_INTERVAL,
  ALLOW_UNAUTHENTICATED,
  TRUST_UPSTREAM,
  OIDC_ISSUER,
  OIDC_AUDIENCE,
  OIDC_JWKS_URI,
  OIDC_SCOPE_CLAIM,
  OIDC_READ_SCOPE,
  OIDC_WRITE_SCOPE,
  OIDC_NAMESPACES_CLAIM,
  TLS_KEYSTORE,
  TLS_KEYSTORE_PASSWORD;

  /** The name in a properties file. */
  public String property() {
    String dashed = name().toLowerCase(Locale.ROOT).replace('_', '-');
    return this == TRUST_UPSTREAM
        ? "auth." + dashed
        : dashed.replace("oidc-", "auth.oidc.").replace("tls-", "tls.");
  }

  /** Whether its value is a list, separated by commas. */
  boolean isList() {
    return this == ALLOWED_LOCATIONS || this == KEEP_INDEXED;
  }

  /** The name on the command line. Keys with a dot have none, which keeps secrets off it. */
  public String flag() {
    return this == ALLOWED_LOCATIONS ? "--allow-location" : "--" + property();
  }
}
