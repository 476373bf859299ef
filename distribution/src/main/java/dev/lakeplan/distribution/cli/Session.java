package dev.lakeplan.distribution.cli;

import dev.lakeplan.distribution.config.Secrets;
import dev.lakeplan.distribution.config.Settings;
import dev.lakeplan.distribution.plugin.Plugins;
import java.io.OutputStream;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One run of the program: its surroundings, and the secrets that it has read from them. */
final class Session {
  private final Map<String, String> environment;
  private final OutputStream out;
  private @Nullable Plugins plugins;
  private Secrets secrets = Secrets.among(Map.of());

  Session(Map<String, String> environment, OutputStream out) {
    this.environment = environment;
    this.out = out;
  }

  Settings loadSettings(WarehouseOptions options, Flags flags) {
    options.addTo(flags);
    Settings settings =
        Settings.load(options.configFile(), environment, flags.given(), plugins().storage());
    secrets = settings.secrets();
    return settings;
  }

  Plugins plugins() {
    if (plugins == null) {
      plugins = Plugins.installed();
    }
    return plugins;
  }

  OutputStream out() {
    return out;
  }

  Secrets secrets() {
    return secrets;
  }
}
