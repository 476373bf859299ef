package dev.lakeplan.cleanup;

/**
 * Files that were deleted, or in a dry run would be.
 *
 * @param files their number
 * @param bytes their total size
 */
public record Deleted(long files, long bytes) {
  /** No files. */
  public static final Deleted NONE = new Deleted(0, 0);

  /**
   * Adds two counts.
   *
   * @param other the files to add to these
   * @return the sums
   */
  public Deleted plus(Deleted other) {
    return new Deleted(files + other.files, bytes + other.bytes);
  }
}
