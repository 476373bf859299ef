package dev.lakeplan.lookahead.spi;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * A table as a stream needs it, with the stream's filter applied. One serves one stream, which
 * calls {@link #open} first. The stream calls {@link #existsBatch}, {@link #fetch} and {@link
 * #changes} on other threads while its own calls the other methods, so an implementation must be
 * thread-safe.
 *
 * <p>Ids are the log's own, and mean nothing outside it. A cursor names a place between two
 * snapshots for good. Where the history changes under the ids, as in a rollback, a method throws
 * {@link HistoryChangedException}, and the stream starts over from its cursor. A method that cannot
 * read the table throws {@link FollowException}.
 *
 * @param <F> a file to read
 */
public interface FollowedTable<F> extends SnapshotLog<FollowedTable.Fetched<F>> {
  /**
   * A snapshot that was read ahead.
   *
   * @param <F> a file to read
   * @param commit the snapshot
   * @param files the files that it appended; none unless its effect is {@link Commit.Effect#APPEND}
   */
  record Fetched<F>(Commit commit, Iterable<F> files) {}

  /**
   * The table when it was last opened.
   *
   * @param name what messages call it
   * @param identity tells it from every other table, even a later one of the same name. It names
   *     the folder of a consumer's position.
   * @param earliest the id of its oldest snapshot
   * @param end the id that its next snapshot will have
   */
  record Extent(String name, String identity, long earliest, long end) {}

  /**
   * Reads the table anew. Ids that it gave before may lose their meaning, but never get another.
   *
   * @return the table's identity, and the ids of its snapshots
   * @throws FollowException if the table was dropped since it was last opened
   */
  Extent open();

  /**
   * Finds where a cursor points.
   *
   * @param cursor a result of {@link #cursorBefore}, perhaps from another process
   * @return the id that follows the cursor, which may be the next one to be written
   * @throws FollowException if the snapshots after it have expired, or it was rolled back, or is of
   *     another table
   */
  long idAfter(String cursor);

  /**
   * Finds a snapshot by the number that users know it by.
   *
   * @param snapshotId that number
   * @return its id in this log
   * @throws FollowException if the snapshot has expired
   */
  long idOf(long snapshotId);

  /**
   * Finds the first snapshot that was committed at or after a time.
   *
   * @param time the time
   * @return its id, or the next one to be written if there is no such snapshot
   * @throws FollowException if snapshots since that time may have expired
   */
  long idAt(Instant time);

  /**
   * Names the place just before a snapshot.
   *
   * @param id the snapshot's id, which may be the next one to be written
   * @return text that can be stored, and that {@link #idAfter} reads in any later process
   */
  String cursorBefore(long id);

  /**
   * Reads a range of snapshots that exist, without their files.
   *
   * @param from the first id
   * @param end the id after the last
   * @return a commit for each id, in order
   */
  List<Commit> commits(long from, long end);

  /**
   * Plans the files that a range of snapshots appended.
   *
   * @param from the first id
   * @param end the id after the last
   * @return the files, in any order. They may be read as they are iterated.
   */
  Iterable<F> appended(long from, long end);

  /**
   * Reads ahead what is needed to tell a snapshot's changes. The stream calls this on other threads
   * for many snapshots, so the result should hold little. It calls the supplier when it gets there.
   *
   * @param id the id of a snapshot whose effect is {@link Commit.Effect#CHANGE}
   * @return the rest of the work, which may be asked for again after a failure
   * @throws FollowException if the snapshot before it is needed and has expired
   * @throws UnsupportedOperationException by default
   */
  default Supplier<FileChanges<F>> changes(long id) {
    throw new UnsupportedOperationException("The table's format cannot tell a commit's changes");
  }

  /**
   * Plans all files of the table as of a snapshot.
   *
   * @param id the snapshot's id
   * @return the files, in any order. They may be read as they are iterated.
   */
  Iterable<F> state(long id);

  /**
   * Describes a file for a consumer that does not know the table's format.
   *
   * @param file a file that this log gave
   * @return its location, size, partition and deletes
   */
  FileSummary describe(F file);

  /**
   * Lets the log forget snapshots that the stream has passed.
   *
   * @param id the least id that may still be asked for
   */
  void release(long id);

  /**
   * Finds where the format itself keeps a consumer's position in the opened table.
   *
   * @param consumer the consumer's name
   * @return empty if the format keeps no positions, which is the default
   */
  default Optional<SharedPosition> sharedPosition(String consumer) {
    return Optional.empty();
  }
}
