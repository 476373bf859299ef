package dev.lakeplan.lookahead.spi;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A data file to read.
 *
 * @param partition as a path, such as {@code day=2024-01-02}; empty if there is none
 * @param deleteFiles what must be applied to its rows. A file that was just appended has none.
 */
public record FileSummary(
    String filePath,
    String fileFormat,
    long recordCount,
    long fileSizeInBytes,
    String partition,
    List<Deletes> deleteFiles) {
  /** A file of deletes, or with an offset and a size, a part of one. */
  public record Deletes(
      String filePath,
      String content,
      List<Integer> equalityIds,
      @Nullable Long contentOffset,
      @Nullable Long contentSizeInBytes) {}
}
