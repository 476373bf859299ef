package dev.lakeplan.upkeep.internal.advice;

import dev.lakeplan.compaction.CompactRequest;
import dev.lakeplan.querylog.internal.Shape;
import dev.lakeplan.upkeep.Advice;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Some advice that belongs together, with what the tuner needs to judge and to follow it.
 *
 * @param helpedScans the number of recorded scans whose cost it would at least halve
 * @param forecast null if the change leaves the plans as they are
 */
public record Proposal(
    Design design, List<Step> steps, double helpedScans, @Nullable Forecast forecast) {

  /**
   * One piece of advice.
   *
   * @param columns the field ids that it is about
   * @param compaction what its command asks for, if that is {@code compact}
   * @param manifestOrder the same for {@code compact-manifests}
   */
  public record Step(
      Advice advice,
      List<Integer> columns,
      @Nullable CompactRequest compaction,
      @Nullable String manifestOrder) {

    /** What counts towards the budget. An index rewrites nothing. */
    public long rewrittenBytes() {
      return advice.cure() == Advice.Cure.INDEX ? 0 : advice.costBytes();
    }
  }

  /** What a scan of the shape that gains most reads before the change, and should read after it. */
  public record Forecast(Shape shape, ScanReads before, ScanReads after) {}

  List<Advice> advice() {
    return steps.stream().map(Step::advice).toList();
  }
}
