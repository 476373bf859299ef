package dev.lakeplan.benchmarks;

import dev.lakeplan.iceberg.Warehouse;
import java.nio.file.Path;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.ExpressionParser;

/** A process in which Iceberg loads a table and plans one scan. Starting the JVM is not timed. */
public final class FirstPlan {
  private FirstPlan() {}

  /** Takes the warehouse's folder, the table's name and the filter's JSON. */
  public static void main(String[] arguments) {
    try (Warehouse warehouse = Warehouse.open(Path.of(arguments[0]))) {
      print(() -> warehouse.current(TableIdentifier.parse(arguments[1])), arguments[2]);
    }
  }

  static void print(Supplier<Table> loader, String filterJson) {
    Expression filter = ExpressionParser.fromJson(filterJson);
    long start = System.nanoTime();
    Table table = loader.get();
    long loading = System.nanoTime() - start;
    Timed plan = new IcebergPlanner(table).timed(filter);
    System.out.println(
        loading + plan.nanos() + " " + plan.answer().files() + " " + plan.answer().digest());
  }

  static Timed parse(String line) {
    long[] numbers = Stream.of(line.split(" ")).mapToLong(Long::parseLong).toArray();
    return new Timed(numbers[0], new Answer(numbers[1], numbers[2]));
  }
}
