package dev.lakeplan.distribution.server;

import dev.lakeplan.planner.core.internal.MemoryBudget;
import java.time.Duration;
import java.util.Optional;

/**
 * The heap for request bodies, from when they are parsed until their replies are written. Bodies of
 * a usual size have a share of their own, so that no commit waits for a huge filter.
 */
final class BodyMemory {

  /** A body up to this size is read before it asks for memory, however slowly it comes. */
  static final int USUAL_BYTES = 256 << 10;

  /** A body up to this size needs no more than any request may use. */
  private static final int SMALL_BYTES = 32 << 10;

  /**
   * The heap that a body takes once it is parsed and planned, per byte. A list of numbers is worst.
   */
  private static final int EXPANSION = 40;

  private final MemoryBudget usual = new MemoryBudget(12);
  private final MemoryBudget large = new MemoryBudget(8);

  /**
   * Waits for the memory that a body of some length needs, and leaves its place if it must wait.
   */
  MemoryBudget.Lease borrow(long length, Place place) {
    if (length < SMALL_BYTES) {
      return MemoryBudget.Lease.NONE;
    }
    MemoryBudget budget = length < USUAL_BYTES ? usual : large;
    return budget
        .borrow(length * EXPANSION, Duration.ZERO)
        .or(
            () ->
                place.leave()
                    ? budget.borrow(length * EXPANSION, Admission.PATIENCE)
                    : Optional.empty())
        .orElseThrow(() -> new HttpStatusException(503, Admission.BUSY));
  }
}
