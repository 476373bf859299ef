package dev.lakeplan.lookahead.iceberg;

import dev.lakeplan.lookahead.spi.FollowException;
import dev.lakeplan.lookahead.spi.FollowException.Reason;
import dev.lakeplan.planner.InvalidScanException;
import java.util.AbstractList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

/**
 * Reads a snapshot's files, and fails in a stream's terms. A file that is gone means damage only
 * while its snapshot lives.
 *
 * @param needsParent whether the parent's files are read too
 */
record GuardedReads(BranchHistory history, Snapshot snapshot, boolean needsParent) {
  <T> T get(Supplier<T> step) {
    try {
      return step.get();
    } catch (RuntimeException e) {
      RuntimeException failure = ReadFailures.translate(e);
      if (e instanceof InvalidScanException
          || (failure instanceof FollowException known && known.reason() == Reason.CORRUPT)) {
        checkNotExpired(e);
      }
      throw failure;
    }
  }

  private void checkNotExpired(RuntimeException cause) {
    history.reread();
    Table table = history.table();
    long parent = BranchHistory.parentOf(snapshot);
    String which = "Snapshot %d of %s".formatted(snapshot.snapshotId(), table.name());
    if (table.snapshot(snapshot.snapshotId()) == null) {
      throw new FollowException(Reason.EXPIRED, which + " has expired unread", cause);
    }
    if (needsParent && parent != BranchHistory.NO_SNAPSHOT && table.snapshot(parent) == null) {
      throw new FollowException(
          Reason.EXPIRED, which + " changes rows, and the snapshot before it has expired", cause);
    }
  }

  /** Guards items that are read as they are iterated. */
  <S, T> Iterable<T> each(Iterable<S> items, Function<S, T> convert) {
    return () ->
        new Iterator<>() {
          private final Iterator<S> unread = get(items::iterator);

          @Override
          public boolean hasNext() {
            return get(unread::hasNext);
          }

          @Override
          public T next() {
            return convert.apply(get(unread::next));
          }
        };
  }

  /** Guards items that are read as they are asked for. */
  <T> List<T> list(List<T> items) {
    return new AbstractList<>() {
      @Override
      public T get(int index) {
        return GuardedReads.this.get(() -> items.get(index));
      }

      @Override
      public int size() {
        return items.size();
      }
    };
  }
}
