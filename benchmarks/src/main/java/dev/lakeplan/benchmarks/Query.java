package dev.lakeplan.benchmarks;

import java.util.SplittableRandom;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;

/** The kinds of query. Each round has its own literals, and all contenders get the same. */
enum Query {
  ONE_PARTITION("One day and one bucket"),
  ONE_FILE("One value of a rising column"),
  SCATTERED("0.1% of files, scattered"),
  EVERY_FILE("Every file");

  final String label;

  Query(String label) {
    this.label = label;
  }

  Expression draw(Shape shape, int round) {
    SplittableRandom random = new SplittableRandom(round * 31L + name().hashCode());
    return switch (this) {
      case ONE_PARTITION -> {
        long midnight =
            (SyntheticFiles.FIRST_DAY + random.nextInt(shape.days()))
                * SyntheticFiles.MICROS_PER_DAY;
        yield Expressions.and(
            Expressions.greaterThanOrEqual("ts", midnight),
            Expressions.lessThan("ts", midnight + SyntheticFiles.MICROS_PER_DAY),
            Expressions.equal("user_id", random.nextLong(100, SyntheticFiles.USERS - 100)));
      }
      case ONE_FILE ->
          Expressions.equal(
              "event_id", random.nextLong(shape.files() * SyntheticFiles.EVENTS_PER_FILE));
      case SCATTERED -> {
        double from = random.nextDouble(0.01, 0.99);
        yield Expressions.and(
            Expressions.greaterThanOrEqual("score", from),
            Expressions.lessThan("score", from + SyntheticFiles.SCORE_WIDTH));
      }
      case EVERY_FILE -> Expressions.alwaysTrue();
    };
  }
}
