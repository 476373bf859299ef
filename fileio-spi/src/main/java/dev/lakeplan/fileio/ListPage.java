package dev.lakeplan.fileio;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Part of a directory's listing.
 *
 * @param nextPageToken what fetches the next page; null on the last
 */
public record ListPage(
    List<FileStatus> files, List<Location> directories, @Nullable String nextPageToken) {
  /** Copies the lists. */
  public ListPage {
    files = List.copyOf(files);
    directories = List.copyOf(directories);
  }
}
