package dev.lakeplan.ingest;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Types;

/** Finds the columns for which Parquet would build a dictionary only to gain nothing by it. */
final class Dictionaries {
  /** About as many rows as share one dictionary. */
  private static final long ROWS_PER_GROUP = 1_000_000;

  private Dictionaries() {}

  /**
   * Writer properties that turn it off where values repeat less than once on average. Among n draws
   * from d values, about n * n / 2d are repeats.
   */
  static Map<String, String> offWhereUseless(Schema schema, List<StructLike> sample, long rows) {
    Map<String, String> properties = new HashMap<>();
    for (int i = 0; i < schema.columns().size(); i++) {
      int position = i;
      Types.NestedField column = schema.columns().get(i);
      if (column.type().isPrimitiveType()) {
        long repeats =
            sample.size()
                - sample.stream().map(row -> row.get(position, Object.class)).distinct().count();
        if (repeats * Math.min(rows, ROWS_PER_GROUP) < (long) sample.size() * sample.size()
            && repeats < sample.size() / 10) {
          properties.put(
              TableProperties.PARQUET_DICT_ENCODING_ENABLED_COLUMN_PREFIX + column.name(), "false");
        }
      }
    }
    return properties;
  }
}
