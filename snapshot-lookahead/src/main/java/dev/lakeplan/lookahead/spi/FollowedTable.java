package dev.lakeplan.lookahead.spi;

import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * A table as a stream needs it, with the stream's filter applied. One serves one stream.
 *
 * <p>Ids are the log's own, and mean nothing outside it. A cursor names a place between two
 * snapshots for good. Where the history changes under the ids, as in a rollback, a method throws
 * {@link HistoryChangedException}, and the stream starts over from its cursor.
 *
 * @param <F> a file to read
 */
public interface FollowedTable<F> extends SnapshotLog<FollowedTable.Fetched<F>> {
  /** A snapshot, and the files that it appended. */
  record Fetched<F>(Commit commit, Iterable<F> files) {}

  /**
   * The table when it was last opened.
   *
   * @param identity tells it from every other table, even a later one of the same name
   * @param earliest the id of its oldest snapshot
   * @param end the id that its next snapshot will have
   */
  record Extent(String name, String identity, long earliest, long end) {}

  /**
   * Reads the table anew. Ids that it gave before may lose their meaning, but never get another.
   */
  Extent open();

  /** The id that follows a cursor. */
  long idAfter(String cursor);

  /** The id of a snapshot that users know by a number. */
  long idOf(long snapshotId);

  /** The id of the first snapshot that was committed at or after a time. */
  long idAt(Instant time);

  /** The cursor just before an id, which may be the next one to be written. */
  String cursorBefore(long id);

  /** Some snapshots that exist, without their files. */
  List<Commit> commits(long from, long end);

  /** The files that those snapshots appended. */
  Iterable<F> appended(long from, long end);

  /** All files of the table as of a snapshot. */
  Iterable<F> state(long id);

  /** What any consumer can understand of a file. */
  FileSummary describe(F file);

  /** Says that no id before this one will be asked for again. */
  void release(long id);

  /** Where the format itself keeps a consumer's position in the opened table, if it does. */
  default Optional<SharedPosition> sharedPosition(String consumer) {
    return Optional.empty();
  }
}
