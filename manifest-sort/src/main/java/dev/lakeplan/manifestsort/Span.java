package dev.lakeplan.manifestsort;

import dev.lakeplan.manifestsort.spi.Manifest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/** The keys that a manifest covers. Spans that only touch do not overlap. */
@SuppressWarnings("ArrayRecordComponent") // Compared by KEY_ORDER, and otherwise by identity.
record Span(Manifest manifest, byte[] from, byte[] to) {
  static final Comparator<byte[]> KEY_ORDER = Arrays::compareUnsigned;

  /** Among equal spans, the small tail of a rewrite comes last. */
  static final Comparator<Span> ORDER =
      Comparator.comparing(Span::from, KEY_ORDER)
          .thenComparing(Span::to, KEY_ORDER)
          .thenComparingLong(span -> -span.manifest().bytes());

  boolean reachesInto(Span later) {
    return KEY_ORDER.compare(to, later.from) > 0;
  }

  static long bytesOf(Collection<Span> spans) {
    return spans.stream().mapToLong(span -> span.manifest().bytes()).sum();
  }

  /** Packs spans into as few runs as can be, in each of which none overlaps another. */
  static List<List<Span>> runsOf(Collection<Span> spans) {
    List<List<Span>> runs = new ArrayList<>();
    // Of the runs with room, the oldest is extended, which keeps a long run whole.
    PriorityQueue<Integer> free = new PriorityQueue<>();
    PriorityQueue<Integer> busy =
        new PriorityQueue<>(Comparator.comparing(run -> last(runs.get(run)).to(), KEY_ORDER));
    for (Span span : spans.stream().sorted(ORDER).toList()) {
      while (!busy.isEmpty() && !last(runs.get(busy.element())).reachesInto(span)) {
        free.add(busy.remove());
      }
      if (free.isEmpty()) {
        free.add(runs.size());
        runs.add(new ArrayList<>());
      }
      runs.get(free.element()).add(span);
      busy.add(free.remove());
    }
    return runs;
  }

  private static Span last(List<Span> run) {
    return run.get(run.size() - 1);
  }
}
