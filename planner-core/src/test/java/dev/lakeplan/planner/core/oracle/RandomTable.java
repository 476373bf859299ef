package dev.lakeplan.planner.core.oracle;

import java.util.List;
import java.util.Map;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;

/** The oracle's random tables, for other modules' tests. */
public final class RandomTable {
  private final Dice dice;
  private final History history;

  /** A table in memory with a random history of about so many commits. */
  public RandomTable(long seed, int steps) {
    dice = new Dice(seed);
    history = new History(dice);
    history.advance(steps);
  }

  public Table table() {
    return history.table();
  }

  /** A filter with values from the table's rows. */
  public Expression filter() {
    List<Row> rows =
        history.contentsOf(table().currentSnapshot()).data().stream()
            .flatMap(data -> data.rows().stream())
            .toList();
    return RandomFilter.of(dice, table(), table().schema(), rows, true).meant();
  }

  /** All that Iceberg reads about a file. */
  public Map<String, Object> factsOf(ContentFile<?> file) {
    Map<String, Object> facts =
        Facts.of(file, table().specs().get(file.specId()).partitionType(), true);
    facts.putAll(Facts.statistics(file, id -> true));
    return facts;
  }

  @Override
  public String toString() {
    return history.toString();
  }
}
