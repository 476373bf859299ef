package dev.lakeplan.querylog.internal;

import dev.lakeplan.planner.internal.ScanFacts;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/**
 * What some scans add up to. Every number fades, so that a scan counts half after a week.
 *
 * @param fromMs the time of the first scan
 * @param toMs the time of the last, as of which the numbers stand
 * @param reported the scans that an engine planned for itself, and so without the value index
 * @param keys by field id, the values that were looked up
 * @param matchingBytes by field id, the planned bytes that lay in the range asked for. Reported
 *     scans add nothing here.
 */
public record Sums(
    long fromMs,
    long toMs,
    double scans,
    double reported,
    double nanos,
    double filesConsidered,
    double filesPlanned,
    double bytesConsidered,
    double bytesPlanned,
    double manifestsOpened,
    double deleteFiles,
    Map<Integer, Double> keys,
    Map<Integer, Double> matchingBytes) {

  private static final double HALF_LIFE_MS = Duration.ofDays(7).toMillis();

  static Sums of(
      ScanFacts scan, Map<Integer, Double> keys, boolean reported, long nanos, long now) {
    return new Sums(
        now,
        now,
        1,
        reported ? 1 : 0,
        (double) nanos,
        (double) scan.considered().files(),
        (double) scan.planned().files(),
        (double) scan.considered().bytes(),
        (double) scan.planned().bytes(),
        (double) scan.planned().manifests(),
        (double) scan.deleteFiles(),
        keys,
        weighted(scan.rangeShares(), (double) scan.planned().bytes(), Map.of(), 0));
  }

  /** How much of these numbers is left at a later time. */
  public double weightAt(long timeMs) {
    return timeMs <= toMs ? 1 : Math.pow(0.5, (timeMs - toMs) / HALF_LIFE_MS);
  }

  Sums plus(Sums other) {
    double mine = weightAt(other.toMs);
    double theirs = other.weightAt(toMs);
    return new Sums(
        Math.min(fromMs, other.fromMs),
        Math.max(toMs, other.toMs),
        scans * mine + other.scans * theirs,
        reported * mine + other.reported * theirs,
        nanos * mine + other.nanos * theirs,
        filesConsidered * mine + other.filesConsidered * theirs,
        filesPlanned * mine + other.filesPlanned * theirs,
        bytesConsidered * mine + other.bytesConsidered * theirs,
        bytesPlanned * mine + other.bytesPlanned * theirs,
        manifestsOpened * mine + other.manifestsOpened * theirs,
        deleteFiles * mine + other.deleteFiles * theirs,
        weighted(keys, mine, other.keys, theirs),
        weighted(matchingBytes, mine, other.matchingBytes, theirs));
  }

  /** The weighted sum of two sets of numbers. */
  static <K> Map<K, Double> weighted(
      Map<K, Double> left, double leftWeight, Map<K, Double> right, double rightWeight) {
    Map<K, Double> sum = new HashMap<>();
    left.forEach((key, value) -> sum.put(key, value * leftWeight));
    right.forEach((key, value) -> sum.merge(key, value * rightWeight, Double::sum));
    return sum;
  }
}
