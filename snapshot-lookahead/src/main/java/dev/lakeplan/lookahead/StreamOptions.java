package dev.lakeplan.lookahead;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * How a {@link SnapshotStream} reads. It is immutable: each {@code with} method returns a changed
 * copy.
 */
public final class StreamOptions {
  private static final int MAX_WINDOW = 1_000;

  Start start = Start.At.LATEST;
  @Nullable NamedConsumer consumer;
  boolean stopsAtChanges;
  boolean emitsChanges;
  boolean catchesUp;
  boolean follows = true;
  int lookahead = 256;
  int workers = 32;

  private StreamOptions() {}

  /**
   * Returns options that read from the next commit on, for ever, with a notice for each overwrite
   * or delete. They store no position.
   */
  public static StreamOptions defaults() {
    return new StreamOptions();
  }

  private StreamOptions with(Consumer<StreamOptions> change) {
    StreamOptions copy = new StreamOptions();
    copy.start = start;
    copy.consumer = consumer;
    copy.stopsAtChanges = stopsAtChanges;
    copy.emitsChanges = emitsChanges;
    copy.catchesUp = catchesUp;
    copy.follows = follows;
    copy.lookahead = lookahead;
    copy.workers = workers;
    change.accept(copy);
    return copy;
  }

  /**
   * Returns a copy with another start.
   *
   * @param where the start; {@link Start.At#LATEST} by default
   */
  public StreamOptions withStart(Start where) {
    return with(copy -> copy.start = where);
  }

  /**
   * Returns a copy that stores the stream's position.
   *
   * @param named the consumer to store it under. A position that is stored there wins over the
   *     start.
   */
  public StreamOptions withConsumer(NamedConsumer named) {
    return with(copy -> copy.consumer = named);
  }

  /**
   * Returns a copy that stops at overwrites and deletes, or skips them.
   *
   * @param stop true to fail at such a snapshot; false, the default, to skip it with a notice
   */
  public StreamOptions withStopAtChanges(boolean stop) {
    return with(copy -> copy.stopsAtChanges = stop);
  }

  /**
   * Returns a copy that delivers overwrites and deletes, in order among the appends. Read such a
   * stream with {@link SnapshotStream#next(java.time.Duration, Consumer, Consumer)}.
   *
   * @param emit true to deliver each such snapshot as a {@link ChangeEvent}; false, the default, to
   *     skip it or stop there
   */
  public StreamOptions withEmitChanges(boolean emit) {
    return with(copy -> copy.emitsChanges = emit);
  }

  /**
   * Returns a copy that catches up in one plan, or commit by commit.
   *
   * @param asOnePlan true to deliver all that was appended before the stream opened as one plan, or
   *     as one between each two changes if those are emitted; false by default
   */
  public StreamOptions withCatchUp(boolean asOnePlan) {
    return with(copy -> copy.catchesUp = asOnePlan);
  }

  /**
   * Returns a copy that waits for new commits, or does not.
   *
   * @param follow true, the default, to go on past the snapshots that there are when the stream
   *     opens
   */
  public StreamOptions withFollow(boolean follow) {
    return with(copy -> copy.follows = follow);
  }

  /**
   * Returns a copy that reads ahead by another amount.
   *
   * @param snapshots the size of a window, of which the stream holds two; 256 by default
   * @param atOnce how many snapshots it fetches at once; 32 by default
   * @throws IllegalArgumentException unless both are from 1 to 1,000
   */
  public StreamOptions withLookahead(int snapshots, int atOnce) {
    if (Math.min(snapshots, atOnce) < 1 || Math.max(snapshots, atOnce) > MAX_WINDOW) {
      throw new IllegalArgumentException(
          "The lookahead and the workers must be from 1 to " + MAX_WINDOW);
    }
    return with(
        copy -> {
          copy.lookahead = snapshots;
          copy.workers = atOnce;
        });
  }
}
