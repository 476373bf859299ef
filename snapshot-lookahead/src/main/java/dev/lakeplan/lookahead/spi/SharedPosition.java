package dev.lakeplan.lookahead.spi;

import org.jspecify.annotations.Nullable;

/**
 * A consumer's position where the table's format keeps it, for its own readers and its expiry to
 * see. One serves one stream, and fails with {@link FollowException}.
 */
public interface SharedPosition {
  /**
   * The cursor to resume from: the stream's own, unless the format has another place.
   *
   * @param own what the stream had stored, if anything
   */
  @Nullable String resume(@Nullable String own);

  /** Stores a cursor, whatever was there. Null, for a full state still to be read, removes it. */
  void claim(@Nullable String cursor);

  /** Stores a cursor, unless another reader has moved the position. */
  void moveTo(@Nullable String cursor);

  /** Fails if another reader has moved the position. */
  void checkOwned();
}
