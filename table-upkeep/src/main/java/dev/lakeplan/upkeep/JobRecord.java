package dev.lakeplan.upkeep;

import org.jspecify.annotations.Nullable;

/**
 * One job of a table's history. It is immutable.
 *
 * @param id 16 hex digits, which sort by the time when the job was made
 * @param job the kind of job
 * @param state how far it has come
 * @param reason why it was started
 * @param result what it did, once it is done
 * @param readBytes the size of the files that it has rewritten or indexed
 * @param writtenBytes the size of the data files that it has written
 * @param deletedBytes the size of the files that it has deleted
 * @param error why it failed
 * @param startedMs when it was queued or began, in milliseconds since 1970
 * @param finishedMs when it ended, in the same form
 */
public record JobRecord(
    String id,
    JobKind job,
    State state,
    String reason,
    @Nullable String result,
    long readBytes,
    long writtenBytes,
    long deletedBytes,
    @Nullable String error,
    long startedMs,
    @Nullable Long finishedMs) {
  /** How far a job has come. */
  public enum State {
    /** A dry run found it due. */
    PLANNED,
    /** It was asked for, and waits for a thread or for the table's lease. */
    QUEUED,
    RUNNING,
    DONE,
    FAILED,
    /** Its process stopped or was killed. The table is whole, with or without the job's commit. */
    INTERRUPTED
  }
}
