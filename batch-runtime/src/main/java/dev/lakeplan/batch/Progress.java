package dev.lakeplan.batch;

/** Hears how far a job has come. It may be called often, and from several threads. */
@FunctionalInterface
public interface Progress {
  /** Hears nothing. */
  Progress NONE = (stage, done, total) -> {};

  /** Reports the part of a stage that is done, in any unit. A total of 0 is unknown. */
  void report(String stage, long done, long total);
}
