package dev.lakeplan.lookahead;

import dev.lakeplan.lookahead.spi.Commit;

/**
 * What a stream delivers.
 *
 * @param <F> a file to read
 */
public sealed interface StreamEvent<F> {
  /** The snapshot; for a plan of several, the last. */
  Commit commit();

  /** What a plan's files are. */
  enum Scope {
    /** Those that one snapshot appended. */
    APPEND,
    /** Those that many snapshots appended, in no order. */
    CATCH_UP,
    /** All of the table's. */
    FULL
  }

  /**
   * Files to read. Beyond the first thousand, they are planned as they are iterated.
   *
   * @param cursor where to go on once they are read
   */
  record Plan<F>(Commit commit, Scope scope, Iterable<F> files, String cursor)
      implements StreamEvent<F> {}

  /** A snapshot that overwrote or deleted rows was skipped, with any files that it added. */
  record Skipped<F>(Commit commit) implements StreamEvent<F> {}
}
