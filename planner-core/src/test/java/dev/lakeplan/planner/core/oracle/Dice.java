package dev.lakeplan.planner.core.oracle;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.SplittableRandom;

/** The one source of chance in a trial, so that its seed repeats it. */
final class Dice {
  private final SplittableRandom random;

  Dice(long seed) {
    this.random = new SplittableRandom(seed);
  }

  boolean percent(int chance) {
    return random.nextInt(100) < chance;
  }

  /** A number from one bound to the other, both included. */
  int between(int least, int most) {
    return random.nextInt(least, most + 1);
  }

  long anyLong() {
    return random.nextLong();
  }

  <T> T pick(List<? extends T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  @SafeVarargs
  final <T> T oneOf(T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  /** Between one and {@code most} of the choices, or none if there are none. */
  <T> List<T> some(Collection<T> choices, int most) {
    List<T> left = new ArrayList<>(choices);
    List<T> taken = new ArrayList<>();
    for (int count = between(1, most); count > 0 && !left.isEmpty(); count--) {
      taken.add(left.remove(random.nextInt(left.size())));
    }
    return taken;
  }
}
