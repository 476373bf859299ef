package dev.lakeplan.lookahead;

import dev.lakeplan.lookahead.spi.Commit;
import dev.lakeplan.lookahead.spi.FileChanges;
import dev.lakeplan.lookahead.spi.FollowException;
import dev.lakeplan.lookahead.spi.FollowedTable;
import dev.lakeplan.lookahead.spi.SnapshotLog;
import java.util.Collection;
import java.util.Set;
import java.util.function.Supplier;

/** A table as the log that a stream's {@link Lookahead} reads. */
record ReadAhead<F>(FollowedTable<F> table, boolean withChanges)
    implements SnapshotLog<ReadAhead.Entry<F>> {
  /**
   * A snapshot that was read ahead.
   *
   * @param changes may be asked for only if the snapshot changes rows
   */
  record Entry<F>(Commit commit, Iterable<F> appended, Supplier<FileChanges<F>> changes) {}

  @Override
  public Set<Long> existsBatch(Collection<Long> ids) {
    return table.existsBatch(ids);
  }

  @Override
  public Entry<F> fetch(long id) {
    FollowedTable.Fetched<F> fetched = table.fetch(id);
    Supplier<FileChanges<F>> anew = () -> table.changes(id).get();
    boolean wanted = withChanges && fetched.commit().effect() == Commit.Effect.CHANGE;
    try {
      return new Entry<>(fetched.commit(), fetched.files(), wanted ? table.changes(id) : anew);
    } catch (FollowException e) {
      // The stream meets the failure again when it gets there, and then knows of which commit it
      // is.
      return new Entry<>(fetched.commit(), fetched.files(), anew);
    }
  }
}
