package dev.lakeplan.batch.internal;

import java.util.Locale;

/** Numbers for people. */
public final class Words {
  private Words() {}

  public static String number(long value) {
    return String.format(Locale.ROOT, "%,d", value);
  }

  public static String count(long count, String noun) {
    return number(count) + " " + noun + (count == 1 ? "" : "s");
  }

  public static String percent(double share) {
    return String.format(Locale.ROOT, share < 0.095 ? "%.1f%%" : "%.0f%%", share * 100);
  }
}
