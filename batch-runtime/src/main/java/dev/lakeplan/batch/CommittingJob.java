package dev.lakeplan.batch;

import java.util.List;

/** A job whose reports are committables, which one commit publishes. */
public interface CommittingJob extends BatchJob {
  /**
   * Publishes the reports of all sub-tasks, in any order, and returns the outcome as JSON. Called
   * again, in any process, it commits nothing more and returns the same.
   */
  String commit(List<String> committables);
}
