package dev.lakeplan.cleanup;

import dev.lakeplan.batch.InvalidOptionsException;
import java.time.Duration;

/**
 * The options of one clean-up. It is immutable, and each {@code with} method returns a changed
 * copy.
 */
public final class CleanRequest {
  private static final Duration DEFAULT_AGE = Duration.ofDays(3);
  private static final Duration LEAST_SAFE_AGE = Duration.ofHours(24);

  private final Duration olderThan;
  private final boolean force;
  private final boolean dryRun;

  private CleanRequest(Duration olderThan, boolean force, boolean dryRun) {
    this.olderThan = olderThan;
    this.force = force;
    this.dryRun = dryRun;
  }

  /** {@return a request for the files that are older than three days} */
  public static CleanRequest defaults() {
    return new CleanRequest(DEFAULT_AGE, false, false);
  }

  /**
   * Sets the age from which files are deleted. A writer's files look unused until it commits, so
   * the age must be longer than the longest write.
   *
   * @param age the time since a file was written
   * @param allowRecent whether the caller accepts the danger of an age under 24 hours
   * @return a changed copy
   * @throws InvalidOptionsException if the age is negative, or under 24 hours without that consent
   */
  public CleanRequest withOlderThan(Duration age, boolean allowRecent) {
    if (age.isNegative()) {
      throw new InvalidOptionsException("The age of files cannot be negative");
    } else if (age.compareTo(LEAST_SAFE_AGE) < 0 && !allowRecent) {
      throw new InvalidOptionsException(
          "An age under 24 hours can delete the files of a write that is still running. If no write takes that long, give --allow-recent, or the field or option of that name");
    }
    return new CleanRequest(age, force, dryRun);
  }

  /**
   * Goes on although most of the table's data files would be deleted. No other check is lifted.
   *
   * @return a changed copy
   */
  public CleanRequest withForce() {
    return new CleanRequest(olderThan, true, dryRun);
  }

  /**
   * Only reports what would be deleted.
   *
   * @return a changed copy
   */
  public CleanRequest withDryRun() {
    return new CleanRequest(olderThan, force, true);
  }

  /** {@return the age from which files are deleted} */
  public Duration olderThan() {
    return olderThan;
  }

  /** {@return whether any share of the data files may be deleted} */
  public boolean force() {
    return force;
  }

  /** {@return whether nothing is to be deleted} */
  public boolean dryRun() {
    return dryRun;
  }
}
