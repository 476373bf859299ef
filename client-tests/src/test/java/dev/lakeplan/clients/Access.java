package dev.lakeplan.clients;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** The ways to configure a Java client or a Spark catalog, as docs/clients.md gives them. */
enum Access {
  /** Plans for itself: the baseline. */
  LOCAL(Map.of()),
  REMOTE(Map.of("scan-planning-mode", "server")),
  READ_ONLY(Map.of("scan-planning-mode", "server", "header.X-Lakeplan-Access", "read-only"));

  private final Map<String, String> properties;

  Access(Map<String, String> properties) {
    this.properties = properties;
  }

  Map<String, String> catalogProperties(String uri) {
    Map<String, String> all = new HashMap<>(properties);
    all.put("uri", uri);
    return all;
  }

  String catalogName() {
    return name().toLowerCase(Locale.ROOT);
  }

  boolean serverPlans(int formatVersion) {
    return this == READ_ONLY || (this == REMOTE && formatVersion < 3);
  }
}
