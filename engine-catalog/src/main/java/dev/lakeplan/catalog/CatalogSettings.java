package dev.lakeplan.catalog;

import dev.lakeplan.batch.ByteSizes;
import dev.lakeplan.planner.core.PlannerConfig;
import dev.lakeplan.planner.core.internal.UserIndex;
import dev.lakeplan.planner.core.internal.engine.EngineScan;
import dev.lakeplan.planner.core.internal.engine.Exchange;
import dev.lakeplan.planner.internal.NearestName;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.util.PropertyUtil;

/**
 * The properties of a {@link LakeplanCatalog}, checked and divided between it and its delegate.
 *
 * @param mode empty to choose by the delegate
 * @param server the REST client properties for the server at {@code lakeplan.uri}, if there is one
 * @param pageSize empty to choose by the scan
 */
record CatalogSettings(
    Map<String, String> delegate,
    Optional<Mode> mode,
    Optional<Map<String, String>> server,
    EmbeddedPlanner.Limits index,
    boolean fallback,
    boolean queryLog,
    Duration timeout,
    Optional<Integer> pageSize) {

  /** Where scans are planned. */
  enum Mode {
    SERVER,
    EMBEDDED
  }

  static final String FALLBACK = "lakeplan.fallback";
  static final String SERVER_PREFIX = "lakeplan.server.";

  private static final String PREFIX = "lakeplan.";
  private static final String DELEGATE = "lakeplan.delegate";
  private static final String PLANNER = "lakeplan.planner";
  private static final String SERVER_URI = "lakeplan.uri";
  private static final String CACHE_DIR = "lakeplan.cache-dir";
  private static final String CACHE_SIZE = "lakeplan.cache-size";
  private static final String MEMORY_SIZE = "lakeplan.memory-size";
  private static final String QUERY_LOG = "lakeplan.query-log";
  private static final String TIMEOUT = "lakeplan.timeout-ms";
  private static final String PAGE_SIZE = "lakeplan.page-size";

  static final List<String> KEYS =
      List.of(
          DELEGATE,
          PLANNER,
          SERVER_URI,
          CACHE_DIR,
          CACHE_SIZE,
          MEMORY_SIZE,
          FALLBACK,
          QUERY_LOG,
          TIMEOUT,
          PAGE_SIZE);

  private static final List<String> DELEGATE_TYPES =
      List.of("rest", "hive", "hadoop", "jdbc", "glue", "nessie", "bigquery");
  private static final String DELEGATE_CHOICES =
      String.join(", ", DELEGATE_TYPES) + ", or the class name of another catalog";

  static CatalogSettings of(Map<String, String> properties) {
    properties.keySet().forEach(CatalogSettings::checkKnown);
    return new CatalogSettings(
        delegateProperties(properties),
        value(properties, PLANNER, CatalogSettings::parseMode),
        serverProperties(properties),
        new EmbeddedPlanner.Limits(
            value(properties, MEMORY_SIZE, ByteSizes::parse)
                .orElse(Runtime.getRuntime().maxMemory() / 10),
            value(properties, CACHE_DIR, Path::of)
                .orElseGet(() -> UserIndex.folder(System.getenv())),
            value(properties, CACHE_SIZE, ByteSizes::parse)
                .orElse(PlannerConfig.defaults().cacheBytes())),
        value(properties, FALLBACK, CatalogSettings::parseFlag).orElse(true),
        value(properties, QUERY_LOG, CatalogSettings::parseFlag).orElse(true),
        Duration.ofMillis(
            value(properties, TIMEOUT, text -> parseCount(text, Integer.MAX_VALUE)).orElse(60_000)),
        value(properties, PAGE_SIZE, text -> parseCount(text, EngineScan.MAX_PAGE_SIZE)));
  }

  static IllegalArgumentException serverUnknown() {
    return new IllegalArgumentException(
        PLANNER + "=server needs " + SERVER_URI + ", since the delegate is no REST catalog");
  }

  private static void checkKnown(String key) {
    if (key.startsWith(PREFIX) && !key.startsWith(SERVER_PREFIX) && !KEYS.contains(key)) {
      throw new IllegalArgumentException(
          "Unknown catalog property "
              + key
              + NearestName.to(key, KEYS).map(". Did you mean %s?"::formatted).orElse(""));
    }
  }

  private static Map<String, String> delegateProperties(Map<String, String> properties) {
    Map<String, String> delegate = new HashMap<>(properties);
    delegate.keySet().removeIf(key -> key.startsWith(PREFIX));
    delegate.remove(CatalogProperties.CATALOG_IMPL);
    delegate.remove(CatalogUtil.ICEBERG_CATALOG_TYPE);
    delegate.putAll(
        value(properties, DELEGATE, CatalogSettings::parseDelegate)
            .orElseThrow(
                () -> new IllegalArgumentException("Set " + DELEGATE + " to " + DELEGATE_CHOICES)));
    delegate.put("header." + Exchange.JAR_HEADER, Exchange.VERSION);
    return delegate;
  }

  /** The delegate's credentials are for the delegate, so none of its properties are among these. */
  private static Optional<Map<String, String>> serverProperties(Map<String, String> properties) {
    Map<String, String> server =
        new HashMap<>(PropertyUtil.propertiesWithPrefix(properties, SERVER_PREFIX));
    Optional<URI> uri = value(properties, SERVER_URI, CatalogSettings::parseUri);
    if (uri.isEmpty() && !server.isEmpty()) {
      throw new IllegalArgumentException(
          "The properties %s* are for the server at %s, which is not set"
              .formatted(SERVER_PREFIX, SERVER_URI));
    }
    uri.ifPresent(address -> server.put(CatalogProperties.URI, address.toString()));
    return uri.map(address -> server);
  }

  /**
   * A parser refuses a value with an {@link IllegalArgumentException} that says what it expects.
   */
  private static <T> Optional<T> value(
      Map<String, String> properties, String key, Function<String, T> parser) {
    Optional<String> text =
        Optional.ofNullable(properties.get(key)).map(String::strip).filter(set -> !set.isEmpty());
    try {
      return text.map(parser);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("Invalid " + key + ": " + e.getMessage(), e);
    }
  }

  private static Map<String, String> parseDelegate(String text) {
    String type = text.toLowerCase(Locale.ROOT);
    if (DELEGATE_TYPES.contains(type)) {
      return Map.of(CatalogUtil.ICEBERG_CATALOG_TYPE, type);
    }
    expect(
        text.contains(".") && !text.equals(LakeplanCatalog.class.getName()),
        DELEGATE_CHOICES,
        text);
    return Map.of(CatalogProperties.CATALOG_IMPL, text);
  }

  private static Mode parseMode(String text) {
    expect(text.matches("(?i)server|embedded"), "server or embedded", text);
    return Mode.valueOf(text.toUpperCase(Locale.ROOT));
  }

  private static boolean parseFlag(String text) {
    expect(text.matches("(?i)true|false"), "true or false", text);
    return Boolean.parseBoolean(text);
  }

  private static int parseCount(String text, int most) {
    expect(
        text.matches("[1-9][0-9]{0,9}") && Long.parseLong(text) <= most,
        "a number from 1 to " + most,
        text);
    return Integer.parseInt(text);
  }

  /** The message leaves the text out, which may hold a password. */
  private static URI parseUri(String text) {
    if (!text.matches("https?://[^\\s/@?#]+(/[^\\s?#]*)?")) {
      throw new IllegalArgumentException(
          "expected a URL such as http://host:8181, without a user or a query");
    }
    return URI.create(text);
  }

  private static void expect(boolean holds, String expected, String text) {
    if (!holds) {
      throw new IllegalArgumentException("expected " + expected + ", not '" + text + "'");
    }
  }
}
