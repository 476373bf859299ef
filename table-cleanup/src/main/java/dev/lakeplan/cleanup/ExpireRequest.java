package dev.lakeplan.cleanup;

import dev.lakeplan.batch.InvalidOptionsException;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * The options of one expiry. It is immutable, and each {@code with} method returns a changed copy.
 */
public final class ExpireRequest {
  private final Optional<Duration> olderThan;
  private final OptionalInt retainLast;
  private final Duration grace;
  private final boolean dryRun;

  private ExpireRequest(
      Optional<Duration> olderThan, OptionalInt retainLast, Duration grace, boolean dryRun) {
    this.olderThan = olderThan;
    this.retainLast = retainLast;
    this.grace = grace;
    this.dryRun = dryRun;
  }

  /** {@return a request that follows the table's own retention properties} */
  public static ExpireRequest defaults() {
    return new ExpireRequest(Optional.empty(), OptionalInt.empty(), Duration.ZERO, false);
  }

  /**
   * Sets the age from which snapshots expire. A branch that has an age of its own keeps that.
   *
   * @param age the time since a snapshot's commit
   * @return a changed copy
   * @throws InvalidOptionsException if the age is negative
   */
  public ExpireRequest withOlderThan(Duration age) {
    if (age.isNegative()) {
      throw new InvalidOptionsException("The age of snapshots cannot be negative");
    }
    return new ExpireRequest(Optional.of(age), retainLast, grace, dryRun);
  }

  /**
   * Sets how many snapshots each branch keeps, however old they are.
   *
   * @param snapshots the number, counting the branch's head
   * @return a changed copy
   * @throws InvalidOptionsException if the number is not positive
   */
  public ExpireRequest withRetainLast(int snapshots) {
    if (snapshots < 1) {
      throw new InvalidOptionsException("At least one snapshot must be retained");
    }
    return new ExpireRequest(olderThan, OptionalInt.of(snapshots), grace, dryRun);
  }

  /**
   * Keeps an old snapshot that was current a short time ago, since queries may still read it.
   *
   * @param time how long it stays after the next commit, though never longer than the retention
   * @return a changed copy
   */
  public ExpireRequest withGrace(Duration time) {
    return new ExpireRequest(olderThan, retainLast, time, dryRun);
  }

  /**
   * Only reports what would be deleted.
   *
   * @return a changed copy
   */
  public ExpireRequest withDryRun() {
    return new ExpireRequest(olderThan, retainLast, grace, true);
  }

  /** {@return the age from which snapshots expire, or empty for the table's own} */
  public Optional<Duration> olderThan() {
    return olderThan;
  }

  /** {@return how many snapshots a branch keeps, or empty for the table's own number} */
  public OptionalInt retainLast() {
    return retainLast;
  }

  /** {@return how long a snapshot stays after the next commit, which by default is zero} */
  public Duration grace() {
    return grace;
  }

  /** {@return whether nothing is to be changed} */
  public boolean dryRun() {
    return dryRun;
  }
}
