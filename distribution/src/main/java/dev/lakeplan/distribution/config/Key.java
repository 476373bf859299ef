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
  MAX_QUEUED_REQUESTS;

  /** The name in a properties file. */
  public String property() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** The name on the command line. */
  public String flag() {
    return this == ALLOWED_LOCATIONS ? "--allow-location" : "--" + property();
  }
}
