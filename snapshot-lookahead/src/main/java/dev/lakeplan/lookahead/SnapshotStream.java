package dev.lakeplan.lookahead;

import dev.lakeplan.lookahead.spi.Commit;
import dev.lakeplan.lookahead.spi.FileChanges;
import dev.lakeplan.lookahead.spi.FollowException;
import dev.lakeplan.lookahead.spi.FollowException.Reason;
import dev.lakeplan.lookahead.spi.FollowedTable;
import dev.lakeplan.lookahead.spi.HistoryChangedException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Delivers a table's appends, and if asked its other changes, in commit order and each at least
 * once. It serves one thread, but any may close it.
 *
 * <pre>{@code
 * try (SnapshotStream<FileScanTask> stream = SnapshotStream.open(log, StreamOptions.defaults())) {
 *   while (!stream.hasEnded()) {
 *     stream.next(Duration.ofMinutes(1), event -> ...);
 *   }
 * }
 * }</pre>
 *
 * @param <F> a file to read
 */
public final class SnapshotStream<F> implements AutoCloseable {
  private static final long SHORTEST_PAUSE_MILLIS = 25;
  private static final long LONGEST_PAUSE_MILLIS = 1_000;

  private final FollowedTable<F> table;
  private final StreamOptions options;
  private final Lookahead<ReadAhead.Entry<F>> lookahead;
  private final CountDownLatch closed = new CountDownLatch(1);
  private final @Nullable StoredPosition stored;
  private final boolean resumed;
  private FollowedTable.Extent extent;
  private long nextId;

  /** Just before the next id; null until the full state that it starts with is delivered. */
  private @Nullable String cursor;

  private boolean catchingUp;

  /** While catching up, the commits up to the end that the stream opened with; null until read. */
  private @Nullable List<Commit> backlog;

  private boolean idsAreStale;

  /** Whether it starts from the earliest snapshot, and has delivered no files yet. */
  private boolean takesWhatIsLeft;

  private long pauseMillis = SHORTEST_PAUSE_MILLIS;

  private SnapshotStream(FollowedTable<F> table, StreamOptions options) {
    this.table = table;
    this.options = options;
    this.extent = table.open();
    this.stored =
        options.consumer == null
            ? null
            : new StoredPosition(
                options.consumer, extent, table.sharedPosition(options.consumer.name));
    this.lookahead = new Lookahead<>(new ReadAhead<>(table, options.emitsChanges));
    this.catchingUp = options.catchesUp;
    this.resumed = stored != null && stored.exists();
    seek(stored != null && resumed ? startAt(stored.cursor()) : options.start);
    this.takesWhatIsLeft = !resumed && options.start == Start.At.EARLIEST;
    if (stored != null) {
      stored.claim(cursor);
    }
  }

  /**
   * Opens a stream. A named consumer's position is stored at once, so a restart misses nothing.
   *
   * @param <F> a file to read
   * @param table the log to read, which no other stream may use
   * @param options where to start, and how to read
   * @return the stream, which the caller closes
   * @throws FollowException if the position has expired or is otherwise lost, or the table cannot
   *     be read
   * @throws IllegalArgumentException if the start is a time in the future, or the options both emit
   *     changes and stop at them
   */
  public static <F> SnapshotStream<F> open(FollowedTable<F> table, StreamOptions options) {
    if (options.emitsChanges && options.stopsAtChanges) {
      throw new IllegalArgumentException("A stream cannot both emit changes and stop at them");
    }
    return new SnapshotStream<>(table, options);
  }

  /** Returns whether the stream started from a consumer's stored position. */
  public boolean hasResumed() {
    return resumed;
  }

  private static Start startAt(@Nullable String cursor) {
    return cursor == null ? Start.At.LATEST_FULL : new Start.Cursor(cursor);
  }

  private void seek(Start start) {
    if (start instanceof Start.Cursor after) {
      nextId = table.idAfter(after.cursor());
    } else if (start instanceof Start.Snapshot snapshot) {
      nextId = table.idOf(snapshot.snapshotId());
    } else if (start instanceof Start.Time from) {
      if (from.time().isAfter(Instant.now())) {
        throw new IllegalArgumentException(
            "A stream cannot start in the future, at " + from.time());
      }
      nextId = table.idAt(from.time());
    } else {
      nextId = start == Start.At.EARLIEST ? extent.earliest() : extent.end();
    }
    cursor =
        start == Start.At.LATEST_FULL && extent.end() > extent.earliest()
            ? null
            : table.cursorBefore(nextId);
  }

  /**
   * Tells where another stream would go on.
   *
   * @return the text for {@link Start.Cursor}; empty until the full state that the stream starts
   *     with is delivered
   */
  public Optional<String> cursor() {
    return Optional.ofNullable(cursor);
  }

  /** Returns whether the stream was closed, or does not follow and has delivered everything. */
  public boolean hasEnded() {
    boolean saved = stored == null || Objects.equals(stored.cursor(), cursor);
    return closed.getCount() == 0
        || (!options.follows && cursor != null && !idsAreStale && nextId >= extent.end() && saved);
  }

  /**
   * Gives the next event to a handler, and then stores the position. If the handler or the stream
   * throws, nothing is lost: the next call delivers that event again. A catch-up's notices and its
   * plan come in one call.
   *
   * @param wait how long to wait for a commit; zero to look only once
   * @param handler takes the event, on the calling thread. The event counts as read when it
   *     returns.
   * @return false if nothing was committed in the given time, or the stream has ended
   * @throws FollowException if the stream cannot go on, for now or for good
   * @throws IllegalStateException if the stream emits changes, for which this call has no handler
   */
  public boolean next(Duration wait, Consumer<StreamEvent<F>> handler) {
    if (options.emitsChanges) {
      throw new IllegalStateException("A stream that emits changes needs a handler for them");
    }
    return next(wait, handler, change -> {});
  }

  /**
   * Gives the next event to one of two handlers, and is otherwise like {@link #next(Duration,
   * Consumer)}.
   *
   * @param wait how long to wait for a commit; zero to look only once
   * @param handler takes appends, the full state and notices
   * @param changeHandler takes overwrites and deletes, if the stream {@linkplain
   *     StreamOptions#withEmitChanges emits} them
   * @return false if nothing was committed in the given time, or the stream has ended
   * @throws FollowException if the stream cannot go on, for now or for good
   */
  public boolean next(
      Duration wait, Consumer<StreamEvent<F>> handler, Consumer<ChangeEvent<F>> changeHandler) {
    long start = System.nanoTime();
    while (!hasEnded()) {
      save();
      String before = cursor;
      try {
        if (step(handler, changeHandler)) {
          pauseMillis = SHORTEST_PAUSE_MILLIS;
          return true;
        }
      } catch (HistoryChangedException e) {
        idsAreStale = true;
        continue;
      } catch (CancellationException | RejectedExecutionException e) {
        if (closed.getCount() > 0) {
          throw e;
        }
      }
      if (Objects.equals(before, cursor)
          && !hasEnded()
          && !pause(wait.minusNanos(System.nanoTime() - start))) {
        return false;
      }
    }
    return false;
  }

  /** Returns whether an event was delivered. */
  private boolean step(Consumer<StreamEvent<F>> handler, Consumer<ChangeEvent<F>> changeHandler) {
    if (idsAreStale) {
      extent = table.open();
      seek(startAt(cursor));
      backlog = null;
      idsAreStale = false;
    }
    if (cursor == null) {
      return deliver(
          table.commits(nextId - 1, nextId).get(0),
          StreamEvent.Scope.FULL,
          table.state(nextId - 1),
          handler);
    }
    if (catchingUp && catchUp(handler)) {
      return true;
    }
    catchingUp &= options.emitsChanges && nextId < extent.end();
    int window =
        options.follows
            ? options.lookahead
            : (int) Math.min(options.lookahead, extent.end() - nextId);
    if (window <= 0) {
      return false;
    }
    Lookahead.Next<ReadAhead.Entry<F>> found =
        lookahead.findNextScannable(
            nextId,
            fetched -> fetched.commit().effect() != Commit.Effect.NONE,
            window,
            options.workers);
    lookahead.prefetch(found.nextId(), options.lookahead, options.workers);
    if (found.skipped() > 0) {
      moveTo(nextId + found.skipped());
    }
    if (found.snapshot().isEmpty()) {
      save();
      return false;
    }
    Commit commit = found.snapshot().get().commit();
    if (commit.effect() == Commit.Effect.APPEND) {
      return deliver(commit, StreamEvent.Scope.APPEND, found.snapshot().get().appended(), handler);
    }
    if (options.stopsAtChanges) {
      save();
      throw new FollowException(
          Reason.CHANGED_ROWS,
          "Snapshot %d of %s changes rows (%s). To go past it, skip changes, or start anew from latest-full"
              .formatted(commit.snapshotId(), extent.name(), commit.operation()),
          null);
    }
    Optional<FileChanges<F>> changes =
        options.emitsChanges ? changesOf(found.snapshot().get()) : Optional.empty();
    if (changes.isPresent()) {
      changeHandler.accept(
          new ChangeEvent<>(commit, changes.get(), table.cursorBefore(commit.id() + 1)));
      takesWhatIsLeft = false;
    } else {
      handler.accept(new StreamEvent.Skipped<>(commit));
    }
    moveTo(commit.id() + 1);
    save();
    return true;
  }

  /** Expiry may have taken what the oldest changes are told from. Later, that would leave a gap. */
  private Optional<FileChanges<F>> changesOf(ReadAhead.Entry<F> snapshot) {
    try {
      return Optional.of(snapshot.changes().get());
    } catch (FollowException e) {
      if (takesWhatIsLeft && e.reason() == Reason.EXPIRED) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private boolean catchUp(Consumer<StreamEvent<F>> handler) {
    if (backlog == null) {
      backlog = table.commits(nextId, extent.end());
    }
    boolean spansChanges = !options.stopsAtChanges && !options.emitsChanges;
    int left = (int) Math.max(0, extent.end() - nextId);
    List<Commit> commits =
        backlog.subList(backlog.size() - left, backlog.size()).stream()
            .takeWhile(commit -> spansChanges || commit.effect() != Commit.Effect.CHANGE)
            .toList();
    if (commits.stream().noneMatch(commit -> commit.effect() == Commit.Effect.APPEND)) {
      return false;
    }
    Commit last = commits.get(commits.size() - 1);
    Iterable<F> files = table.appended(nextId, last.id() + 1);
    commits.stream()
        .filter(commit -> commit.effect() == Commit.Effect.CHANGE)
        .forEach(commit -> handler.accept(new StreamEvent.Skipped<>(commit)));
    return deliver(last, StreamEvent.Scope.CATCH_UP, files, handler);
  }

  private boolean deliver(
      Commit commit, StreamEvent.Scope scope, Iterable<F> files, Consumer<StreamEvent<F>> handler) {
    handler.accept(
        new StreamEvent.Plan<>(commit, scope, files, table.cursorBefore(commit.id() + 1)));
    catchingUp &= options.emitsChanges;
    takesWhatIsLeft = false;
    moveTo(commit.id() + 1);
    save();
    return true;
  }

  private void moveTo(long id) {
    cursor = table.cursorBefore(id);
    nextId = id;
    table.release(id);
  }

  private void save() {
    if (stored != null) {
      stored.moveTo(cursor);
    }
  }

  /** Waits, longer each time that nothing has come. Returns false if no time is left. */
  private boolean pause(Duration left) {
    if (stored != null) {
      stored.checkOwned();
    }
    if (left.isNegative() || left.isZero()) {
      return false;
    }
    Duration pause = Collections.min(List.of(left, Duration.ofMillis(pauseMillis)));
    pauseMillis = Math.min(LONGEST_PAUSE_MILLIS, pauseMillis * 2);
    try {
      return !closed.await(pause.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      close();
      return false;
    }
  }

  /** Ends the stream, and a call that waits. An interrupt of that call does the same. */
  @Override
  public void close() {
    closed.countDown();
    lookahead.close();
  }
}
