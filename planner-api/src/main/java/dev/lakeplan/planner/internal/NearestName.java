package dev.lakeplan.planner.internal;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;

/** Finds the name that a mistyped one was meant to be. */
public final class NearestName {
  private static final int MAX_LENGTH = 200;

  private NearestName() {}

  /** The candidate that is the fewest edits away, ignoring case; empty if none is near. */
  public static Optional<String> to(String typed, Collection<String> candidates) {
    return candidates.stream()
        .filter(candidate -> isNear(folded(typed), folded(candidate)))
        .sorted()
        .min(Comparator.comparingInt(candidate -> distance(folded(typed), folded(candidate))));
  }

  /** One edit in three letters is a slip, and so is leaving out part of a longer name. */
  private static boolean isNear(String typed, String candidate) {
    return distance(typed, candidate) <= Math.max(1, typed.length() / 3)
        || (typed.length() >= 3 && candidate.contains(typed));
  }

  private static String folded(String name) {
    return name.substring(0, Math.min(name.length(), MAX_LENGTH)).toLowerCase(Locale.ROOT);
  }

  /** Counts insertions, deletions, substitutions and swaps of neighbours. */
  private static int distance(String left, String right) {
    int[][] edits = new int[left.length() + 1][right.length() + 1];
    for (int i = 0; i <= left.length(); i++) {
      for (int j = 0; j <= right.length(); j++) {
        if (i == 0 || j == 0) {
          edits[i][j] = i + j;
          continue;
        }
        int substituted = edits[i - 1][j - 1] + (left.charAt(i - 1) == right.charAt(j - 1) ? 0 : 1);
        edits[i][j] = Math.min(substituted, Math.min(edits[i - 1][j], edits[i][j - 1]) + 1);
        if (i > 1
            && j > 1
            && left.charAt(i - 1) == right.charAt(j - 2)
            && left.charAt(i - 2) == right.charAt(j - 1)) {
          edits[i][j] = Math.min(edits[i][j], edits[i - 2][j - 2] + 1);
        }
      }
    }
    return edits[left.length()][right.length()];
  }
}
