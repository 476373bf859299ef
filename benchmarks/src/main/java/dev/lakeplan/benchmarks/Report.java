package dev.lakeplan.benchmarks;

import java.util.Collections;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Prints a Markdown table, a row as soon as it is known. */
final class Report {
  private Report() {}

  static void start(String title, String... columns) {
    System.out.println("\n### " + title + "\n");
    row((Object[]) columns);
    row(Collections.nCopies(columns.length, "---").toArray());
  }

  static void row(Object... cells) {
    System.out.println(
        Stream.of(cells).map(String::valueOf).collect(Collectors.joining(" | ", "| ", " |")));
  }

  static void note(String text) {
    System.out.println("\n" + text);
  }

  static String count(long value) {
    return String.format(Locale.ROOT, "%,d", value);
  }

  static String time(Samples samples) {
    return time(samples.median());
  }

  static String time(long nanos) {
    return nanos >= 1e9 ? rounded(nanos / 1e9) + " s" : rounded(nanos / 1e6) + " ms";
  }

  /** How many times as long the first took as the second. */
  static String ratio(Samples slower, Samples faster) {
    return rounded((double) slower.median() / faster.median()) + "x";
  }

  static String megabytes(OptionalLong bytes) {
    return bytes.isPresent() ? count(bytes.getAsLong() / 1_000_000) + " MB" : "unknown";
  }

  private static String rounded(double value) {
    return String.format(
        Locale.ROOT, value >= 100 ? "%,.0f" : value >= 10 ? "%.1f" : "%.2f", value);
  }
}
