package dev.lakeplan.planner.core.internal.filter;

import dev.lakeplan.planner.Client;
import dev.lakeplan.planner.core.internal.column.Bits;
import dev.lakeplan.planner.core.internal.column.Bounds;
import dev.lakeplan.planner.core.internal.column.Keys;
import dev.lakeplan.planner.core.internal.column.Probe;
import dev.lakeplan.planner.core.internal.column.Reading;
import dev.lakeplan.planner.core.internal.column.ValueOrder;
import dev.lakeplan.planner.core.internal.index.IndexedManifest;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.expressions.Expression.Operation;

/**
 * Cuts the long IN lists of a filter down to the values within one file's bounds. Each JSON task
 * repeats its residual, so such lists would otherwise make up nearly all of a page.
 */
public final class LongLists {

  private static final int FEWEST_VALUES = 200;

  /** The order of floats has two zeros, and writers disagree on that of UUIDs. */
  private static final Set<ValueOrder> UNSURE =
      Set.of(ValueOrder.FLOATING, ValueOrder.UUID, ValueOrder.NONE);

  /** The places in a list's sorted values from one up to just before another. */
  public record Cut(Leaf list, int from, int to) {

    List<Object> values() {
      return list.loose().literals().subList(from, to).stream()
          .map(value -> Reading.decode(list.term().reading().type(), value.bytes()))
          .toList();
    }
  }

  private final List<Leaf> lists;
  private final List<Leaf> leaves;

  /**
   * A Java client that may write also gets files that hold none of the values, and keeps its lists.
   */
  public LongLists(Condition filter, Client client) {
    this.leaves = filter.leaves();
    this.lists =
        client == Client.JAVA ? List.of() : leaves.stream().filter(LongLists::canCut).toList();
  }

  private static boolean canCut(Leaf leaf) {
    return leaf.op() == Operation.IN
        && leaf.values().size() > FEWEST_VALUES
        && !leaf.hasTwoReadings()
        && leaf.term().reading().transform() == null
        && !UNSURE.contains(leaf.term().reading().order());
  }

  public boolean isEmpty() {
    return lists.isEmpty();
  }

  /** The lists that one file's bounds at least halve. None becomes empty. */
  public List<Cut> cutsFor(IndexedManifest manifest, int entry) {
    if (lists.isEmpty() || Bits.get(manifest.entries().uncounted(), entry)) {
      return List.of();
    }
    List<Cut> cuts = new ArrayList<>();
    for (Leaf list : lists) {
      Bounds bounds = manifest.bounds(list.term().fieldId(), list.term().reading());
      Keys upper = bounds.upper();
      if (bounds.lower().has(entry)
          && upper.has(entry)
          && bounds.lower().compare(entry, upper, entry) <= 0) {
        List<Probe> sorted = list.loose().literals();
        int from = Math.min(sorted.size() - 1, bounds.lower().firstNotBelow(entry, sorted));
        int to =
            Math.max(
                from + 1,
                Probe.firstNotBelow(sorted, value -> upper.compare(entry, value) >= 0 ? 1 : 0));
        if (to - from <= sorted.size() / 2) {
          cuts.add(new Cut(list, from, to));
        }
      }
    }
    return cuts;
  }

  /** About which share of the filter's values the residuals of some files keep. */
  public double shareKept(IndexedManifest manifest, int[] entries, PartitionMatches partitions) {
    Map<BitSet, List<Leaf>> byVerdicts = new HashMap<>();
    double kept = 0;
    for (int entry : entries) {
      int tuple = manifest.entries().partition(entry);
      List<Leaf> residual =
          byVerdicts.computeIfAbsent(
              partitions.verdicts(tuple), verdicts -> partitions.residual(tuple).leaves());
      kept += valuesOf(residual);
      for (Cut cut : cutsFor(manifest, entry)) {
        kept -=
            residual.contains(cut.list())
                ? cut.list().values().size() - (cut.to() - cut.from())
                : 0;
      }
    }
    return kept / Math.max(1, entries.length) / Math.max(1, valuesOf(leaves));
  }

  private static int valuesOf(List<Leaf> tests) {
    return tests.stream().mapToInt(leaf -> Math.max(1, leaf.values().size())).sum();
  }
}
