package dev.lakeplan.compaction.spi;

/** Another commit has changed what a compaction read. The table is as that commit left it. */
public final class CompactionConflictException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Reports the table format's own account of the conflict. */
  public CompactionConflictException(String table, Throwable cause) {
    super(
        "Nothing was compacted, because another commit changed files of %s meanwhile. Run it again. (%s)"
            .formatted(table, cause.getMessage()),
        cause);
  }
}
