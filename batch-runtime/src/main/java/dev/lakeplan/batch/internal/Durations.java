package dev.lakeplan.batch.internal;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Lengths of time as people write them. */
public final class Durations {
  private static final Pattern DURATION = Pattern.compile("(\\d{1,6}) ?(ms|s|m|h|d)");
  private static final Map<String, ChronoUnit> UNITS =
      Map.of(
          "ms",
          ChronoUnit.MILLIS,
          "s",
          ChronoUnit.SECONDS,
          "m",
          ChronoUnit.MINUTES,
          "h",
          ChronoUnit.HOURS,
          "d",
          ChronoUnit.DAYS);

  private Durations() {}

  /**
   * Reads a whole number with a unit.
   *
   * @throws IllegalArgumentException for any other text
   */
  public static Duration parse(String text) {
    Matcher parts = DURATION.matcher(text.strip());
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "expected a time such as 500ms, 30s, 5m, 12h or 3d, found '" + text + "'");
    }
    return Duration.of(Long.parseLong(parts.group(1)), UNITS.get(parts.group(2)));
  }

  /** Writes a time in the largest unit that keeps it exact. */
  public static String format(Duration time) {
    long millis = time.toMillis();
    return UNITS.entrySet().stream()
        .filter(unit -> millis != 0 && millis % unit.getValue().getDuration().toMillis() == 0)
        .max(Map.Entry.comparingByValue())
        .map(unit -> time.dividedBy(unit.getValue().getDuration()) + unit.getKey())
        .orElse("0s");
  }
}
