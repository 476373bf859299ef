package dev.lakeplan.manifestsort;

import dev.lakeplan.manifestsort.spi.Manifest;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Picks among manifests whose order in their list matters. A section's new manifests go to one
 * place in the list, so no manifest outside it may have to come both after one of its members and
 * before another. All lists here are in list order.
 */
final class ListOrder {
  private ListOrder() {}

  /**
   * The picked ones, and those that are caught between them. Any stretch of it is a section too.
   */
  static List<Span> closure(List<Span> group, Set<Span> picked) {
    Set<Span> after = reached(group, picked);
    List<Span> backwards = new ArrayList<>(group);
    Collections.reverse(backwards);
    Set<Span> before = reached(backwards, picked);
    return group.stream().filter(after::contains).filter(before::contains).toList();
  }

  private static Set<Span> reached(List<Span> walk, Set<Span> from) {
    Set<Span> reached = new HashSet<>();
    for (Span span : walk) {
      if (from.contains(span)
          || reached.stream().anyMatch(other -> other.manifest().mayShareWith(span.manifest()))) {
        reached.add(span);
      }
    }
    return reached;
  }

  /** Those that remove entries, and the earlier ones that may hold these entries. */
  static Set<Span> removalsWithTheirTargets(List<Span> group) {
    Set<Span> found = new HashSet<>();
    for (int i = 0; i < group.size(); i++) {
      Manifest remover = group.get(i).manifest();
      if (remover.removesEarlier()) {
        found.add(group.get(i));
        group.subList(0, i).stream()
            .filter(span -> span.manifest().mayShareWith(remover))
            .forEach(found::add);
      }
    }
    return found;
  }

  /**
   * Where a pass with a budget starts, given the first misplaced manifest. Entries can only move
   * between neighbours, so half the budget goes to the earlier ones that the next one's belong
   * among.
   */
  static int startFor(List<Span> section, int misplaced, long budgetBytes) {
    int start = misplaced;
    long bytes = section.get(start).manifest().bytes();
    while (start > 0
        && misplaced + 1 < section.size()
        && section.get(start - 1).reachesInto(section.get(misplaced + 1))) {
      bytes += section.get(start - 1).manifest().bytes();
      if (bytes > budgetBytes / 2) {
        break;
      }
      start--;
    }
    return start;
  }
}
