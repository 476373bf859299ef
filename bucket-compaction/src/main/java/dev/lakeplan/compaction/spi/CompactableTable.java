package dev.lakeplan.compaction.spi;

import dev.lakeplan.batch.SubTask;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** A table of some format, as a compaction needs it. */
public interface CompactableTable {
  /** What another process finds it by. */
  String name();

  /** Its current snapshot; empty if it has none. This lists no file. */
  Optional<CompactionSpec.Pin> pin();

  /** The size that its data files should have. */
  long targetFileBytes();

  /** The names that partitions may be chosen by. */
  Set<String> partitionKeys();

  /** Throws if a commit would be refused, so that no file is written for it. */
  default void checkCanCommit() {}

  /** Starts one sub-task's work. */
  Work start(CompactionSpec spec, SubTask task);

  /**
   * Publishes all sub-tasks' work in one commit, unless that has been done.
   *
   * @throws CompactionConflictException if another commit has made it wrong
   */
  Published commit(CompactionSpec spec, List<String> committables);

  /** Deletes the files of work that will never be committed. */
  void discard(String committable);

  /** A commit. */
  record Published(long snapshotId, long removedDeleteFiles) {}

  /** One sub-task's work. */
  interface Work extends AutoCloseable {
    /** Scans the pinned snapshot, and keeps the chosen partitions' buckets that pass a test. */
    Collection<Bucket> scan(Predicate<Bucket> owned);

    /** Compacts a bucket that the scan kept, if there is something to gain. */
    Tally compact(Bucket bucket);

    /** All that the commit needs to know, as text. From now on its files are the commit's. */
    String finish();

    /** Deletes what it wrote, unless it was finished. */
    @Override
    void close();
  }
}
