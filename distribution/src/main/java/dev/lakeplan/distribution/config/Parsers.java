package dev.lakeplan.distribution.config;

import dev.lakeplan.fileio.Location;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.rest.RESTCatalogProperties.ScanPlanningMode;

/** Reads the values of settings. Each method says what it expected when it refuses one. */
final class Parsers {

  private static final Pattern DURATION = Pattern.compile("(\\d{1,6}) ?(ms|s|m)");

  private Parsers() {}

  static String text(String text) {
    if (text.isBlank()) {
      throw new IllegalArgumentException("cannot be empty");
    }
    return text;
  }

  /** Locations are printed, and stored in tables. */
  static Location location(String text) {
    if (text.matches("[\\w+.-]+://[^/:@]*:[^@]*@.*")) {
      throw new IllegalArgumentException(
          "a location cannot hold a password. Use the storage's own settings");
    }
    return Location.of(text);
  }

  static int integer(String text) {
    try {
      return Integer.parseInt(text);
    } catch (NumberFormatException e) {
      throw expected("a whole number", text);
    }
  }

  static int port(String text) {
    int port = integer(text);
    if (port < 0 || port > 65_535) {
      throw expected("a port from 0 to 65535", text);
    }
    return port;
  }

  static int between(int least, int most, String text) {
    int number = integer(text);
    if (number < least || number > most) {
      throw expected("a number from " + least + " to " + most, text);
    }
    return number;
  }

  static boolean bool(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true" -> true;
      case "false" -> false;
      default -> throw expected("true or false", text);
    };
  }

  static ScanPlanningMode planningMode(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "server" -> ScanPlanningMode.SERVER;
      case "client" -> ScanPlanningMode.CLIENT;
      default -> throw expected("server or client", text);
    };
  }

  static boolean isJson(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "json" -> true;
      case "text" -> false;
      default -> throw expected("text or json", text);
    };
  }

  static Duration duration(String text) {
    Matcher parts = DURATION.matcher(text);
    if (!parts.matches()) {
      throw expected("a time such as 500ms, 30s or 5m", text);
    }
    long number = Long.parseLong(parts.group(1));
    return switch (parts.group(2)) {
      case "ms" -> Duration.ofMillis(number);
      case "s" -> Duration.ofSeconds(number);
      default -> Duration.ofMinutes(number);
    };
  }

  static Duration positiveDuration(String text) {
    Duration duration = duration(text);
    if (duration.isZero()) {
      throw expected("a time above zero", text);
    }
    return duration;
  }

  static String tablePattern(String text) {
    if (!text.matches("([^.*]+\\.)+([^.*]+|\\*)")) {
      throw expected("a table such as db.orders, or db.* for all in a namespace", text);
    }
    return text;
  }

  private static IllegalArgumentException expected(String what, String found) {
    return new IllegalArgumentException("expected " + what + ", found '" + found + "'");
  }
}
