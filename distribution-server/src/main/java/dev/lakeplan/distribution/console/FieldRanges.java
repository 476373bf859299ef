package dev.lakeplan.distribution.console;

import dev.lakeplan.iceberg.internal.manifest.ListedManifest;
import dev.lakeplan.iceberg.internal.manifest.ListedManifest.PartitionSummary;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;

/**
 * The manifests' ranges in one partition field.
 *
 * @param bounds the distinct lower and upper bounds, in order. Places in this list keep every
 *     overlap exact, for values of any type and spread.
 * @param ranges one for each manifest
 */
record FieldRanges(String name, String transform, List<String> bounds, List<Range> ranges) {
  enum Kind {
    /** It shares at most an end with any other range, and equals none, as in a sorted table. */
    APART,
    OVERLAPPING,
    /** The list does not tell, so the range is the whole axis. */
    UNKNOWN,
    /** Every value is null or NaN, so the range is empty. */
    VALUELESS
  }

  /** The bounds at the places {@code from} and {@code to}, both included, and what is between. */
  record Range(Kind kind, int from, int to) {}

  private record Ends(int manifest, Object lower, Object upper) {}

  static FieldRanges of(PartitionKey key, List<ListedManifest> manifests) {
    Comparator<Object> order = key.order();
    List<Ends> known = knownEnds(key, manifests);
    Comparator<Ends> byEnds =
        Comparator.comparing(Ends::lower, order).thenComparing(Ends::upper, order);
    known.sort(byEnds);
    TreeSet<Object> distinct = new TreeSet<>(order);
    known.forEach(ends -> Collections.addAll(distinct, ends.lower(), ends.upper()));
    List<Object> bounds = List.copyOf(distinct);

    List<Range> ranges = new ArrayList<>();
    for (ListedManifest manifest : manifests) {
      ranges.add(
          key.summaryIn(manifest).filter(FieldRanges::isValueless).isPresent()
              ? new Range(Kind.VALUELESS, 0, -1)
              : new Range(Kind.UNKNOWN, 0, bounds.size() - 1));
    }
    int reach = 0;
    for (int i = 0; i < known.size(); i++) {
      Ends ends = known.get(i);
      int from = Collections.binarySearch(bounds, ends.lower(), order);
      int to = Collections.binarySearch(bounds, ends.upper(), order);
      boolean overlaps =
          from < reach
              || (i > 0 && byEnds.compare(known.get(i - 1), ends) == 0)
              || (i + 1 < known.size()
                  && (order.compare(known.get(i + 1).lower(), ends.upper()) < 0
                      || byEnds.compare(known.get(i + 1), ends) == 0));
      ranges.set(ends.manifest(), new Range(overlaps ? Kind.OVERLAPPING : Kind.APART, from, to));
      reach = Math.max(reach, to);
    }
    return new FieldRanges(
        key.field().name(),
        key.field().transform().toString(),
        bounds.stream().map(key::label).toList(),
        ranges);
  }

  /** Leaves out a range that runs backwards, as one of UUIDs may when another library wrote it. */
  private static List<Ends> knownEnds(PartitionKey key, List<ListedManifest> manifests) {
    List<Ends> known = new ArrayList<>();
    for (int i = 0; i < manifests.size(); i++) {
      Optional<PartitionSummary> summary = key.summaryIn(manifests.get(i));
      Object lower = summary.flatMap(each -> key.value(each.lower())).orElse(null);
      Object upper = summary.flatMap(each -> key.value(each.upper())).orElse(null);
      if (lower != null && upper != null && key.order().compare(lower, upper) <= 0) {
        known.add(new Ends(i, lower, upper));
      }
    }
    return known;
  }

  private static boolean isValueless(PartitionSummary summary) {
    return summary.lower() == null
        && summary.upper() == null
        && (summary.hasNull() || Boolean.TRUE.equals(summary.hasNaN()));
  }
}
