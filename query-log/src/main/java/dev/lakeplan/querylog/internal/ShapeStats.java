package dev.lakeplan.querylog.internal;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;

/**
 * The scans of one shape. It is immutable.
 *
 * @param latest the last twenty or so scans, oldest first, which show how the table prunes today
 * @param callers the most frequent ones, with their scans as of the total's time
 */
public record ShapeStats(Shape shape, Sums total, List<Sums> latest, Map<String, Double> callers) {

  private static final double SCANS_PER_STEP = 9.5;
  private static final int MAX_CALLERS = 8;

  static ShapeStats of(Shape shape, Sums scan, String caller) {
    return new ShapeStats(shape, scan, List.of(scan), Map.of(caller, 1.0));
  }

  /** The sum of the latest scans. */
  public Sums recent() {
    return latest.stream().reduce(Sums::plus).orElse(total);
  }

  /** The number of scans, as it has faded by some time. */
  public double scansAt(long timeMs) {
    return total.scans() * total.weightAt(timeMs);
  }

  /** The bytes planned, likewise. */
  public double bytesAt(long timeMs) {
    return total.bytesPlanned() * total.weightAt(timeMs);
  }

  ShapeStats as(Shape other) {
    return new ShapeStats(other, total, latest, callers);
  }

  ShapeStats plus(ShapeStats other) {
    Map<String, Double> all =
        Sums.weighted(
            callers,
            total.weightAt(other.total.toMs()),
            other.callers,
            other.total.weightAt(total.toMs()));
    while (all.size() > MAX_CALLERS) {
      all.remove(Collections.min(all.entrySet(), Map.Entry.comparingByValue()).getKey());
    }
    return new ShapeStats(shape, total.plus(other.total), latestWith(other.latest), all);
  }

  private List<Sums> latestWith(List<Sums> more) {
    List<Sums> byTime = new ArrayList<>(latest);
    byTime.addAll(more);
    byTime.sort(Comparator.comparingLong(Sums::toMs));
    Deque<Sums> steps = new ArrayDeque<>();
    for (Sums each : byTime) {
      boolean hasRoom = !steps.isEmpty() && steps.getLast().scans() < SCANS_PER_STEP;
      steps.add(hasRoom ? steps.removeLast().plus(each) : each);
    }
    while (steps.size() > (steps.getLast().scans() < SCANS_PER_STEP ? 3 : 2)) {
      steps.removeFirst();
    }
    return List.copyOf(steps);
  }
}
