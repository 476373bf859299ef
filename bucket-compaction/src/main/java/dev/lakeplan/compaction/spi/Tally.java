package dev.lakeplan.compaction.spi;

import java.util.List;
import java.util.stream.Stream;

/** What was compacted. In a dry run nothing is added. */
public record Tally(
    long buckets,
    long removedFiles,
    long removedBytes,
    long addedFiles,
    long addedBytes,
    long deletedRows,
    List<String> warnings) {
  /** Nothing. */
  public static final Tally NONE = new Tally(0, 0, 0, 0, 0, 0, List.of());

  private static final int MAX_WARNINGS = 20;

  /** Nothing, for a reason that users should hear. */
  public static Tally skipped(String warning) {
    return new Tally(0, 0, 0, 0, 0, 0, List.of(warning));
  }

  /** The sum, with the first few distinct warnings. */
  public Tally plus(Tally other) {
    return new Tally(
        buckets + other.buckets,
        removedFiles + other.removedFiles,
        removedBytes + other.removedBytes,
        addedFiles + other.addedFiles,
        addedBytes + other.addedBytes,
        deletedRows + other.deletedRows,
        Stream.concat(warnings.stream(), other.warnings.stream())
            .distinct()
            .sorted()
            .limit(MAX_WARNINGS)
            .toList());
  }
}
