package dev.lakeplan.batch;

/** Makes runners whose sub-tasks run in an engine. {@link java.util.ServiceLoader} finds it. */
public interface RunnerProvider {
  /** What {@code --runner} calls it. */
  String name();

  /**
   * A runner that holds nothing open between jobs.
   *
   * @throws InvalidOptionsException if the address is malformed
   */
  BatchRunner create(RunnerSetup setup);
}
