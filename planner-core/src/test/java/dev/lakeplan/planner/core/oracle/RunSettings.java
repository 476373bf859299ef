package dev.lakeplan.planner.core.oracle;

import net.jqwik.api.lifecycle.AroundPropertyHook;
import net.jqwik.api.lifecycle.PropertyExecutionResult;
import net.jqwik.api.lifecycle.PropertyExecutor;
import net.jqwik.api.lifecycle.PropertyLifecycleContext;

/** Lets system properties replace the seed and the number of tries that a property declares. */
final class RunSettings implements AroundPropertyHook {
  /** The seed of the one history to run; null to run many. */
  static final Long HISTORY = Long.getLong("oracle.history");

  private static final Integer TRIES =
      HISTORY == null ? Integer.getInteger("oracle.tries") : (Integer) 1;
  private static final String SEED = System.getProperty("oracle.seed");

  /** Whether the run should reach every case: the declared one does, and so do much longer ones. */
  static boolean isThorough() {
    return TRIES == null ? SEED == null : TRIES >= 1000;
  }

  @Override
  public PropertyExecutionResult aroundProperty(
      PropertyLifecycleContext context, PropertyExecutor property) {
    if (TRIES != null) {
      context.attributes().setTries(TRIES);
    }
    if (SEED != null) {
      context.attributes().setSeed(SEED);
    }
    return property.execute();
  }
}
