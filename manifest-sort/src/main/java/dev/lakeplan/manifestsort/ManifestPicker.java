package dev.lakeplan.manifestsort;

import dev.lakeplan.manifestsort.spi.Manifest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Chooses the manifests that a pass rewrites.
 *
 * <p>When the budget does not cover all that is wanted, a pass starts at the first manifest in key
 * order that is out of place, and takes those after it. All before it are final, so repeated passes
 * work as a selection sort does, and end in the layout of one whole pass. Where a list's order
 * matters, a pass takes neighbours in the list instead, as an insertion sort does.
 */
record ManifestPicker(PassOptions options) {
  private static final int MAX_RUNS = 4;

  /** Headers alone can outweigh a tiny target, so nothing under this counts as too large. */
  private static final long NEVER_OVERSIZED = 2 << 20;

  /**
   * The outcome.
   *
   * @param sections each is sorted and written on its own, and is in list order
   * @param cutShort whether the budget left some out
   */
  record Pick(List<List<Manifest>> sections, boolean cutShort) {
    List<Manifest> manifests() {
      return sections.stream().flatMap(List::stream).toList();
    }
  }

  Pick pick(Map<Manifest.Group, List<Span>> groups) {
    List<List<Span>> wanted =
        groups.entrySet().stream()
            .filter(group -> group.getKey().obstacle().isEmpty())
            .map(group -> wanted(group.getValue()))
            .toList();
    boolean fits =
        wanted.stream().mapToLong(Span::bytesOf).sum() <= options.budgetBytes()
            || wanted.stream().mapToInt(List::size).sum() == 1;
    List<List<Manifest>> sections = new ArrayList<>();
    boolean cutShort = false;
    long left = options.budgetBytes();
    for (List<Span> group : wanted) {
      List<Span> queue = fits || !options.sorts() ? group : fromFirstMisplaced(group);
      Set<Span> taken = new HashSet<>();
      if (fits || left > 0 || sections.isEmpty()) {
        while (taken.size() < queue.size() && (fits || left > 0 || taken.size() < 2)) {
          Span next = queue.get(taken.size());
          left -= next.manifest().bytes();
          taken.add(next);
        }
      }
      cutShort |= taken.size() < queue.size();
      if (!taken.isEmpty()) {
        // Sorting some neighbours may show that those before them are out of place.
        cutShort |= options.sorts() && keepsOrder(group) && taken.size() < group.size();
        sections.add(group.stream().filter(taken::contains).map(Span::manifest).toList());
      }
    }
    return new Pick(sections, cutShort);
  }

  private List<Span> wanted(List<Span> group) {
    if (options.forced()) {
      return group;
    }
    List<Span> small = group.stream().filter(span -> options.isSmall(span.manifest())).toList();
    boolean mergingPays =
        small.size() > Math.ceil((double) Span.bytesOf(small) / options.targetBytes());
    Set<Span> picked = new HashSet<>(mergingPays ? small : List.of());
    if (options.sorts()) {
      Set<Span> untidy = new HashSet<>(picked);
      group.stream().filter(span -> span.manifest().outdated()).forEach(untidy::add);
      group.stream().filter(span -> span.manifest().removesEarlier()).forEach(untidy::add);
      if (!untidy.isEmpty() && Span.bytesOf(untidy) >= options.thresholdBytes()) {
        picked.addAll(untidy);
        picked.addAll(overlapping(group));
        picked.addAll(ListOrder.removalsWithTheirTargets(group));
      } else {
        pickRuns(Span.runsOf(group.stream().filter(span -> !picked.contains(span)).toList()))
            .forEach(picked::addAll);
      }
    }
    return keepsOrder(group)
        ? ListOrder.closure(group, picked)
        : group.stream().filter(picked::contains).toList();
  }

  private static boolean keepsOrder(List<Span> group) {
    return !group.isEmpty() && group.get(0).manifest().group().keepsOrder();
  }

  /** As an LSM tree does: all if the largest is outweighed, else the smallest of similar size. */
  private static List<List<Span>> pickRuns(List<List<Span>> runs) {
    if (runs.size() <= MAX_RUNS) {
      return List.of();
    }
    List<List<Span>> bySize =
        runs.stream().sorted(Comparator.comparingLong(Span::bytesOf)).toList();
    long[] sizes = bySize.stream().mapToLong(Span::bytesOf).toArray();
    long largest = sizes[sizes.length - 1];
    if (Arrays.stream(sizes).sum() - largest > 2 * largest) {
      return bySize;
    }
    int count = sizes.length - MAX_RUNS + 1;
    for (long taken = Arrays.stream(sizes, 0, count).sum();
        count < sizes.length && sizes[count] <= taken;
        count++) {
      taken += sizes[count];
    }
    return bySize.subList(0, count);
  }

  private static Set<Span> overlapping(List<Span> group) {
    Set<Span> found = new HashSet<>();
    Span furthest = null;
    for (Span span : group.stream().sorted(Span.ORDER).toList()) {
      if (furthest != null && furthest.reachesInto(span)) {
        found.addAll(List.of(furthest, span));
      }
      if (furthest == null || Span.KEY_ORDER.compare(span.to(), furthest.to()) > 0) {
        furthest = span;
      }
    }
    return found;
  }

  private List<Span> fromFirstMisplaced(List<Span> group) {
    List<Span> sorted = group.stream().sorted(Span.ORDER).toList();
    int first = firstMisplaced(sorted);
    if (first == sorted.size() || !keepsOrder(group)) {
      return sorted.subList(first, sorted.size());
    }
    int inList = firstMisplaced(group);
    return inList == group.size()
        ? List.of()
        : group.subList(ListOrder.startFor(group, inList, options.budgetBytes()), group.size());
  }

  private int firstMisplaced(List<Span> sorted) {
    for (int i = 0; i < sorted.size(); i++) {
      Manifest manifest = sorted.get(i).manifest();
      boolean oversized =
          manifest.bytes() > NEVER_OVERSIZED && manifest.bytes() / 2 > options.targetBytes();
      if (manifest.outdated()
          || oversized
          || (i + 1 < sorted.size()
              && (options.isSmall(manifest) || sorted.get(i).reachesInto(sorted.get(i + 1))))) {
        return i;
      }
    }
    return sorted.size();
  }
}
