package dev.lakeplan.batch;

/** Work that falls into sub-tasks, which share nothing and do not talk to each other. */
public interface BatchJob {
  /**
   * Does one sub-task's share, and returns its report as JSON. It may be run again after a failure.
   */
  String run(SubTask task);

  /** What another process needs to run a sub-task. */
  JobDescription describe();
}
