package dev.lakeplan.lookahead.spi;

import org.jspecify.annotations.Nullable;

/** A stream cannot go on. A snapshot that is only not yet written is no failure. */
public final class FollowException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Why a stream cannot go on. */
  public enum Reason {
    /** Snapshots that are still to be read have expired. */
    EXPIRED,
    /** The table was rolled back past the position. */
    ROLLED_BACK,
    /** The table was dropped, and perhaps made again. */
    DROPPED,
    /** A file of a live snapshot, or a stored position, is missing or damaged. */
    CORRUPT,
    /** The storage or the catalog failed. The same call may work later. */
    UNREACHABLE,
    /** The storage refused. */
    DENIED,
    /**
     * The next snapshot overwrites or deletes rows, and the stream was told to stop there or cannot
     * emit it.
     */
    CHANGED_ROWS,
    /** Another reader has opened the same consumer. */
    TAKEN_OVER;

    /** Returns whether the stream's position is of no more use, so that it must start anew. */
    public boolean losesPosition() {
      return this == EXPIRED || this == ROLLED_BACK || this == DROPPED;
    }
  }

  private final Reason reason;

  /**
   * Makes a failure. Where the position is lost, its message goes on to say how to resume.
   *
   * @param reason why the stream cannot go on
   * @param problem what happened, without a full stop
   * @param cause the underlying failure, if there is one
   */
  public FollowException(Reason reason, String problem, @Nullable Throwable cause) {
    super(
        reason.losesPosition()
            ? problem
                + ". To resume, drop the position, and start from latest-full to read the whole table again, or from earliest, latest, a snapshot or a time"
            : problem,
        cause);
    this.reason = reason;
  }

  /** Returns why the stream cannot go on. */
  public Reason reason() {
    return reason;
  }
}
