package dev.lakeplan.catalog;

import dev.lakeplan.planner.core.internal.engine.Exchange;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.util.EnvironmentUtil;

/**
 * How one catalog plans.
 *
 * @param embedded explains scans, even where a server plans them
 * @param pageSize empty to choose by the scan
 */
record CatalogPlanner(
    Planner planner,
    EmbeddedPlanner embedded,
    Fallback fallback,
    EngineLog log,
    Optional<Integer> pageSize) {
  private static final Duration PAUSE_AFTER_TIMEOUT = Duration.ofSeconds(30);

  static CatalogPlanner of(String name, CatalogSettings settings, Catalog delegate) {
    EngineLog log = new EngineLog(settings.queryLog());
    EmbeddedPlanner embedded = new EmbeddedPlanner(settings.index(), log);
    return new CatalogPlanner(
        choose(name, settings, delegate, embedded),
        embedded,
        new Fallback(PlanCounts.of(name), settings.fallback()),
        log,
        settings.pageSize());
  }

  private static Planner choose(
      String name, CatalogSettings settings, Catalog delegate, EmbeddedPlanner embedded) {
    Optional<Map<String, String>> rest =
        delegate instanceof RESTCatalog catalog
            ? Optional.of(catalog.properties())
            : Optional.empty();
    boolean hasServer =
        settings.server().isPresent()
            || rest.filter(config -> config.containsKey(Exchange.VERSIONS_PROPERTY)).isPresent();
    CatalogSettings.Mode mode =
        settings
            .mode()
            .orElse(hasServer ? CatalogSettings.Mode.SERVER : CatalogSettings.Mode.EMBEDDED);
    if (mode == CatalogSettings.Mode.EMBEDDED) {
      return embedded;
    }
    return new ServerPlanner(
        name,
        settings
            .server()
            .map(EnvironmentUtil::resolveAll)
            .or(() -> rest)
            .orElseThrow(CatalogSettings::serverUnknown),
        settings.timeout(),
        settings.fallback() ? PAUSE_AFTER_TIMEOUT : Duration.ZERO);
  }

  void close() {
    log.close();
    planner.close();
  }
}
