package dev.lakeplan.batch.internal;

import java.util.regex.Pattern;

/** Writes commands that people can paste. */
public final class Shell {
  private static final Pattern PLAIN_WORD = Pattern.compile("[\\w./:=@%+,-]+");

  private Shell() {}

  public static String quoted(String word) {
    return PLAIN_WORD.matcher(word).matches() ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
