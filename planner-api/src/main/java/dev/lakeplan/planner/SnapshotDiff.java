package dev.lakeplan.planner;

import java.util.List;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.jspecify.annotations.Nullable;

/**
 * How a snapshot differs from its parent, among the files that may hold rows which match a filter.
 *
 * <p>Tasks and paths are read as they are asked for, so that may throw what {@link
 * ScanPlanner#fetch} does. Use them from one thread at a time, while their planner is open.
 *
 * @param added the data files that the parent lacks, each with its delete files in the snapshot
 * @param removed the data files that only the parent has, each with its delete files in the parent
 * @param changed the data files that both have, with other delete files
 * @param addedDeletes the delete files that begin to apply to changed or added files. Without a
 *     filter, new ones that apply to no file are among them too.
 * @param removedDeletes the delete files that no longer apply to changed files
 */
public record SnapshotDiff(
    Iterable<FileScanTask> added,
    Iterable<FileScanTask> removed,
    Iterable<ChangedFile> changed,
    List<DeleteChange> addedDeletes,
    List<DeleteChange> removedDeletes) {

  /**
   * One data file, with its delete files at two times.
   *
   * @param before the task that reads it in the parent
   * @param after the task that reads it in the snapshot
   */
  public record ChangedFile(FileScanTask before, FileScanTask after) {}

  /**
   * A delete file that begins or ceases to apply.
   *
   * @param file the delete file, without statistics
   * @param dataFiles the locations of the data files for which it does so
   * @param replaces for a new deletion vector, the one that its data file had before, if any
   */
  public record DeleteChange(
      DeleteFile file, List<String> dataFiles, @Nullable DeleteFile replaces) {}
}
