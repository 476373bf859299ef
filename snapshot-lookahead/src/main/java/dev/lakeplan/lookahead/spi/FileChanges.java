package dev.lakeplan.lookahead.spi;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What one snapshot did to a table's files, as far as they may hold rows that match the stream's
 * filter. The files may be planned as they are iterated, so that may fail as the stream does.
 *
 * <p>To replay it, take away the rows of the removed files and of the changed ones as they were
 * before. Then add the rows of the added files and of the changed ones as they are after. Each file
 * comes with the delete files that must be applied to it, so this needs no earlier event.
 *
 * @param <F> a file to read
 * @param added the new data files, each with its deletes after the commit
 * @param removed the data files that are gone, each with its deletes before the commit
 * @param changed the data files that stay, with other deletes
 * @param addedDeletes the delete files that the commit added
 * @param removedDeletes the delete files that no longer apply to a changed file
 */
public record FileChanges<F>(
    Iterable<F> added,
    Iterable<F> removed,
    Iterable<ChangedFile<F>> changed,
    List<DeleteChange> addedDeletes,
    List<DeleteChange> removedDeletes) {

  /**
   * One data file, with its deletes at two times.
   *
   * @param <F> a file to read
   * @param before the file as it was read before the commit
   * @param after the file as it is read after the commit
   */
  public record ChangedFile<F>(F before, F after) {}

  /**
   * A delete file that begins or ceases to apply.
   *
   * @param file the delete file
   * @param appliesTo the locations of the added or changed data files for which it does so
   * @param replaces for a new deletion vector, the one that its data file had before, if any
   */
  public record DeleteChange(
      FileSummary.Deletes file, List<String> appliesTo, FileSummary.@Nullable Deletes replaces) {}
}
