package dev.lakeplan.batch;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class SortKeysTest {
  private final Random random = new Random(1);

  /** What follows a key in a tuple must not matter, unless the keys are equal. */
  private <T> void assertOrder(Supplier<T> values, Comparator<T> order, Function<T, byte[]> key) {
    for (int i = 0; i < 20_000; i++) {
      T left = values.get();
      T right = values.get();
      int expected = order.compare(left, right) < 0 ? -1 : 1;
      byte[] leftKey = SortKeys.join(key.apply(left), SortKeys.last());
      byte[] rightKey = SortKeys.join(key.apply(right), SortKeys.ofNull());
      assertThat(Integer.signum(Arrays.compareUnsigned(leftKey, rightKey)))
          .as("%s, %s", left, right)
          .isEqualTo(expected);
      assertThat(Arrays.compareUnsigned(SortKeys.ofNull(), rightKey)).isNegative();
    }
  }

  @Test
  void keysSortAsTheirValuesDo() {
    assertOrder(
        () -> random.nextLong() >> random.nextInt(64),
        Long::compare,
        value -> SortKeys.of((long) value));
    double[] special = {0.0, -0.0, Double.NaN, Double.NEGATIVE_INFINITY, Double.MAX_VALUE};
    assertOrder(
        () -> random.nextBoolean() ? special[random.nextInt(5)] : random.nextGaussian(),
        Double::compare,
        value -> SortKeys.of((double) value));
    assertOrder(
        () ->
            new BigInteger(random.nextInt(127), random)
                .subtract(new BigInteger(random.nextInt(127), random)),
        BigInteger::compareTo,
        SortKeys::of);
    assertOrder(
        () -> {
          byte[] bytes = new byte[random.nextInt(4)];
          for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) (random.nextInt(3) - 1);
          }
          return bytes;
        },
        Arrays::compareUnsigned,
        SortKeys::of);
  }
}
