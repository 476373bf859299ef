package dev.lakeplan.cleanup;

import java.util.List;

/**
 * What a clean-up did, or in a dry run would do. It is immutable.
 *
 * @param table the table's name
 * @param dryRun whether nothing was deleted
 * @param listedFiles how many files the table's folder held
 * @param orphans the files that nothing referred to
 * @param leftovers the temporary files of Lakeplan's own killed jobs
 * @param tooRecent how many more files of either kind stay because of their age
 * @param examples the locations of the first hundred deleted files
 * @param warnings what the user should know, such as that a real run would be refused
 */
public record CleanReport(
    String table,
    boolean dryRun,
    long listedFiles,
    Deleted orphans,
    Deleted leftovers,
    long tooRecent,
    List<String> examples,
    List<String> warnings) {
  /** {@return the files of both kinds} */
  public Deleted deleted() {
    return orphans.plus(leftovers);
  }
}
