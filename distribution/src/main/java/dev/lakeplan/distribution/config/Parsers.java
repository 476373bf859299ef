package dev.lakeplan.distribution.config;

import dev.lakeplan.fileio.Location;
import java.util.Locale;
import org.apache.iceberg.rest.RESTCatalogProperties.ScanPlanningMode;

/** Reads the values of settings. Each method says what it expected when it refuses one. */
final class Parsers {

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

  private static IllegalArgumentException expected(String what, String found) {
    return new IllegalArgumentException("expected " + what + ", found '" + found + "'");
  }
}
