package dev.lakeplan.cleanup;

import dev.lakeplan.batch.Progress;
import dev.lakeplan.batch.Workspace;
import java.util.function.Supplier;

/**
 * A table of some format, whose old snapshots and unused files can be deleted.
 *
 * <pre>{@code
 * ExpireReport report =
 *     table.cleanup().expire(ExpireRequest.defaults(), Workspace.defaults(), Progress.NONE);
 * }</pre>
 *
 * <p>Every method reads the table anew. The methods may be called from any thread, and beside the
 * table's writers and each other.
 */
public interface CleanableTable {
  /**
   * Expires snapshots, and then deletes the files that only they held. A table that has nothing to
   * expire gets no commit.
   *
   * @param request which snapshots to keep
   * @param workspace the memory and the spill folder
   * @param progress is told of each stage's progress, from several threads
   * @return what was done, or in a dry run would be
   * @throws UnsafeDeletionException if a file that is in use could be lost. Nothing has been
   *     deleted then.
   */
  ExpireReport expire(ExpireRequest request, Workspace workspace, Progress progress);

  /**
   * Deletes the files in the table's folder that nothing refers to. It commits nothing.
   *
   * @param request which files are old enough
   * @param workspace the memory and the spill folder
   * @param progress is told of each stage's progress, from several threads
   * @return what was done, or in a dry run would be
   * @throws UnsafeDeletionException if a file that is in use could be lost. Nothing has been
   *     deleted then.
   */
  CleanReport clean(CleanRequest request, Workspace workspace, Progress progress);

  /**
   * Counts snapshots, and reads no manifest.
   *
   * @param request which snapshots an expiry would keep
   * @return the counts
   */
  SnapshotCount snapshots(ExpireRequest request);

  /**
   * Estimates what an expiry would free. Unlike a dry run, it need not look at other tables.
   *
   * @param request which snapshots an expiry would keep
   * @param workspace the memory and the spill folder
   * @param progress is told of each stage's progress, from several threads
   * @return a number of bytes
   */
  default long reclaimableBytes(ExpireRequest request, Workspace workspace, Progress progress) {
    return expire(request.withDryRun(), workspace, progress).deleted().bytes();
  }

  /**
   * Keeps the current snapshot and those after it from Lakeplan's expiry, in any process. Take a
   * hold before a long job starts. The hold of a killed process ends within five minutes.
   *
   * @return the hold, which the caller closes when the job has ended
   */
  Hold hold();

  /** Keeps snapshots until it is closed. */
  interface Hold extends AutoCloseable {
    /** Keeps nothing. */
    Hold NONE = () -> {};

    /**
     * Runs a job, and then closes this hold.
     *
     * @param <T> the type of the job's result
     * @param job the work that needs the snapshots
     * @return its result
     */
    default <T> T during(Supplier<T> job) {
      try {
        return job.get();
      } finally {
        close();
      }
    }

    @Override
    void close();
  }
}
