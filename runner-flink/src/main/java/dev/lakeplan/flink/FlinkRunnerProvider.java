package dev.lakeplan.flink;

import dev.lakeplan.batch.BatchRunner;
import dev.lakeplan.batch.RunnerProvider;
import dev.lakeplan.batch.RunnerSetup;

/** Provides {@code --runner flink}. No class of Flink is loaded until a runner is made. */
public final class FlinkRunnerProvider implements RunnerProvider {
  @Override
  public String name() {
    return "flink";
  }

  @Override
  public BatchRunner create(RunnerSetup setup) {
    return new FlinkRunner(setup);
  }
}
