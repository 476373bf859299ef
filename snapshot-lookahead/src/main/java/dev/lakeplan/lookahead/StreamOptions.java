package dev.lakeplan.lookahead;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** How a {@link SnapshotStream} reads. Each {@code with} method returns a changed copy. */
public final class StreamOptions {
  private static final int MAX_WINDOW = 1_000;

  Start start = Start.At.LATEST;
  @Nullable NamedConsumer consumer;
  boolean stopsAtChanges;
  boolean catchesUp;
  boolean follows = true;
  int lookahead = 256;
  int workers = 32;

  private StreamOptions() {}

  /** From the next commit on, for ever, with a notice for each overwrite or delete. */
  public static StreamOptions defaults() {
    return new StreamOptions();
  }

  private StreamOptions with(Consumer<StreamOptions> change) {
    StreamOptions copy = new StreamOptions();
    copy.start = start;
    copy.consumer = consumer;
    copy.stopsAtChanges = stopsAtChanges;
    copy.catchesUp = catchesUp;
    copy.follows = follows;
    copy.lookahead = lookahead;
    copy.workers = workers;
    change.accept(copy);
    return copy;
  }

  /** Sets where it starts. */
  public StreamOptions withStart(Start where) {
    return with(copy -> copy.start = where);
  }

  /** Stores its position under a name. A position that is stored there wins over the start. */
  public StreamOptions withConsumer(NamedConsumer named) {
    return with(copy -> copy.consumer = named);
  }

  /** Sets whether it fails at an overwrite or delete, where it would skip that with a notice. */
  public StreamOptions withStopAtChanges(boolean stop) {
    return with(copy -> copy.stopsAtChanges = stop);
  }

  /** Sets whether all that was appended before it opened comes as one plan. */
  public StreamOptions withCatchUp(boolean asOnePlan) {
    return with(copy -> copy.catchesUp = asOnePlan);
  }

  /** Sets whether it goes on past the snapshots that there are when it opens. */
  public StreamOptions withFollow(boolean follow) {
    return with(copy -> copy.follows = follow);
  }

  /** Sets the snapshots in a window, of which it holds two, and how many it fetches at once. */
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
