package dev.lakeplan.querylog.internal;

import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The scans of one table. It is immutable.
 *
 * @param shapes those that planned the most bytes first
 * @param lastLookups by field id, when Lakeplan last planned a look-up of that column. Unlike a
 *     cheap shape, that is never dropped for lack of room.
 */
public record Workload(List<ShapeStats> shapes, Map<Integer, Long> lastLookups) {

  /** No scans. */
  public static final Workload NONE = new Workload(List.of(), Map.of());

  static final int MAX_SHAPES = 200;

  /** One scan has faded to this after a month. */
  private static final double FORGOTTEN = 0.05;

  /** Adds up the scans of some processes or some hours, and drops what has faded away. */
  static Workload sum(Collection<Workload> parts, long now) {
    Map<Shape, ShapeStats> byShape = new HashMap<>();
    Map<Integer, Long> lookups = new HashMap<>();
    for (Workload part : parts) {
      part.shapes.forEach(each -> byShape.merge(each.shape(), each, ShapeStats::plus));
      part.lastLookups.forEach((column, time) -> lookups.merge(column, time, Math::max));
    }
    Comparator<ShapeStats> dearestFirst =
        Comparator.comparingDouble((ShapeStats each) -> -each.bytesAt(now))
            .thenComparing(ShapeStats::shape, Shape.ORDER);
    byShape.values().removeIf(each -> each.scansAt(now) < FORGOTTEN);
    byShape.values().stream()
        .filter(each -> !each.shape().equals(Shape.OTHER))
        .sorted(dearestFirst)
        .skip(MAX_SHAPES)
        .toList()
        .forEach(
            cheap -> {
              byShape.remove(cheap.shape());
              byShape.merge(Shape.OTHER, cheap.as(Shape.OTHER), ShapeStats::plus);
            });
    return new Workload(byShape.values().stream().sorted(dearestFirst).toList(), lookups);
  }
}
