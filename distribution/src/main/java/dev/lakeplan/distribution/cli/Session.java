package dev.lakeplan.distribution.cli;

import dev.lakeplan.distribution.config.Secrets;
import dev.lakeplan.distribution.config.Settings;
import java.io.OutputStream;
import java.util.Map;

/** One run of the program: its surroundings, and the secrets that it has read from them. */
final class Session {
  private final Map<String, String> environment;
  private final OutputStream out;
  private Secrets secrets = Secrets.among(Map.of());

  Session(Map<String, String> environment, OutputStream out) {
    this.environment = environment;
    this.out = out;
  }

  Settings loadSettings(WarehouseOptions options, Flags flags) {
    options.addTo(flags);
    Settings settings = Settings.load(options.configFile(), environment, flags.given());
    secrets = settings.secrets();
    return settings;
  }

  OutputStream out() {
    return out;
  }

  Secrets secrets() {
    return secrets;
  }
}
