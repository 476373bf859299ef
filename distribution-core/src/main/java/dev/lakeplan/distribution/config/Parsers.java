package dev.lakeplan.distribution.config;

import static java.util.Objects.requireNonNull;

import dev.lakeplan.batch.ByteSizes;
import dev.lakeplan.batch.internal.Durations;
import dev.lakeplan.distribution.config.internal.Setting.Arity;
import dev.lakeplan.distribution.config.internal.Setting.ValueType;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.planner.core.PlannerConfig;
import dev.lakeplan.upkeep.UpkeepPolicy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.function.Function;
import org.apache.iceberg.rest.RESTCatalogProperties.ScanPlanningMode;

/** The types of settings. Each parser says what it expected when it refuses one. */
final class Parsers {

  static final ValueType TEXT = one("TEXT", Parsers::text);
  static final ValueType PASSWORD = one("TEXT", text -> text);
  static final ValueType SWITCH = new ValueType("", Arity.NONE, Parsers::bool);
  static final ValueType BOOLEAN = new ValueType("true|false", Arity.OPTIONAL, Parsers::bool);
  static final ValueType FOLDER = one("DIR", text -> Path.of(text(text)));
  static final ValueType LOCATION = one("DIR", Parsers::location);
  static final ValueType LOCATIONS = new ValueType("LOCATION", Arity.REPEATED, Parsers::location);
  static final ValueType TABLE_PATTERNS =
      new ValueType("TABLE", Arity.COMMA_SEPARATED, Parsers::tablePattern);
  static final ValueType UPKEEP_PATTERNS =
      new ValueType("PATTERN", Arity.COMMA_SEPARATED, Parsers::upkeepPattern);
  static final ValueType UPKEEP_OPTIONS =
      new ValueType("OPTION=VALUE", Arity.COMMA_SEPARATED, Parsers::upkeepOption);
  static final ValueType SIZE = one("SIZE", ByteSizes::parse);
  static final ValueType MEMORY = one("SIZE", Parsers::memory);
  static final ValueType PORT = one("N", text -> between("port", 0, 65_535, text));
  static final ValueType DELAY = one("TIME", Durations::parse);
  static final ValueType TIMEOUT = one("TIME", Parsers::positiveDuration);
  static final ValueType PLANNING_MODE = one("server|client", Parsers::planningMode);
  static final ValueType IS_JSON = one("text|json", Parsers::isJson);
  static final ValueType TRUSTED_URL = one("URL", OidcConfig::trustedUrl);

  // The planner checks the ranges of its own settings.
  static final ValueType BATCH_SIZE =
      one("N", text -> PlannerConfig.defaults().withBatchSize(integer(text)).batchSize());
  static final ValueType CACHE_SIZE =
      one(
          "SIZE",
          text -> PlannerConfig.defaults().withCacheBytes(ByteSizes.parse(text)).cacheBytes());

  private Parsers() {}

  static ValueType number(int least, int most) {
    return one("N", text -> between("number", least, most, text));
  }

  private static ValueType one(String label, Function<String, ?> parser) {
    return new ValueType(label, Arity.ONE, parser);
  }

  static String text(String text) {
    if (text.isBlank()) {
      throw new IllegalArgumentException("cannot be empty");
    }
    return text;
  }

  /** Locations are printed, and stored in tables. */
  private static Location location(String text) {
    if (text.matches("[\\w+.-]+://[^/:@]*:[^@]*@.*")) {
      throw new IllegalArgumentException(
          "a location cannot hold a password. Use the storage's own settings");
    }
    return Location.of(text);
  }

  private static int integer(String text) {
    try {
      return Integer.parseInt(text);
    } catch (NumberFormatException e) {
      throw expected("a whole number", text);
    }
  }

  private static int between(String noun, int least, int most, String text) {
    int number = integer(text);
    if (number < least || number > most) {
      throw expected("a " + noun + " from " + least + " to " + most, text);
    }
    return number;
  }

  private static boolean bool(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true" -> true;
      case "false" -> false;
      default -> throw expected("true or false", text);
    };
  }

  private static ScanPlanningMode planningMode(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "server" -> ScanPlanningMode.SERVER;
      case "client" -> ScanPlanningMode.CLIENT;
      default -> throw expected("server or client", text);
    };
  }

  private static boolean isJson(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "json" -> true;
      case "text" -> false;
      default -> throw expected("text or json", text);
    };
  }

  private static Duration positiveDuration(String text) {
    Duration duration = Durations.parse(text);
    if (duration.isZero()) {
      throw expected("a time above zero", text);
    }
    return duration;
  }

  private static String tablePattern(String text) {
    if (!text.matches("([^.*]+\\.)+([^.*]+|\\*)")) {
      throw expected("a table such as db.orders, or db.* for all in a namespace", text);
    }
    return text;
  }

  private static String upkeepPattern(String text) {
    if (!text.matches(".*[.*/].*")) {
      throw expected("tables such as db.orders or db.*, or a folder such as ./paimon", text);
    }
    return text;
  }

  /** Returns the option's name and its value. */
  private static String[] upkeepOption(String text) {
    String[] option = text.strip().split(" *= *", 2);
    if (option.length < 2) {
      throw expected("an option with its value, such as expire=true", text);
    }
    requireNonNull(UpkeepPolicy.defaults().with(option[0], option[1]));
    return option;
  }

  private static long memory(String text) {
    long bytes = ByteSizes.parse(text);
    if (bytes < 16 << 20 || bytes > Runtime.getRuntime().maxMemory()) {
      throw expected("a size from 16MiB to that of the heap", text);
    }
    return bytes;
  }

  private static IllegalArgumentException expected(String what, String found) {
    return new IllegalArgumentException("expected " + what + ", found '" + found + "'");
  }
}
