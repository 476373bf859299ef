package dev.lakeplan.upkeep;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The scans of a table whose filters have the same columns and operators. Its sums fade, so that a
 * scan counts half after a week. It is immutable.
 *
 * @param filter the filter, with a question mark for each literal
 * @param scans the number of scans
 * @param reportedScans those of them that an engine planned for itself
 * @param lastMs the time of the last, in milliseconds since 1970
 * @param callers the scans of the most frequent callers
 * @param planningMicros the sum of the times that planning took
 * @param filesConsidered the sum of the files that the scanned snapshots had
 * @param filesPlanned the sum of those that were planned
 * @param bytesConsidered the sum of the snapshots' sizes
 * @param bytesPlanned the sum of the planned files' sizes
 * @param recent what one of the last twenty or so scans planned on average
 * @param expected what one would plan after the advice, or null if there is none
 * @param cause why pruning fails, or that it does not, as sentences for people
 * @param advice what would help this shape, which is empty if nothing would
 */
public record QueryShape(
    String filter,
    long scans,
    long reportedScans,
    long lastMs,
    Map<String, Long> callers,
    long planningMicros,
    long filesConsidered,
    long filesPlanned,
    long bytesConsidered,
    long bytesPlanned,
    Reads recent,
    @Nullable Reads expected,
    String cause,
    List<Advice> advice) {

  /**
   * What one scan plans on average.
   *
   * @param files the number of data files
   * @param bytes their size
   */
  public record Reads(double files, long bytes) {}
}
