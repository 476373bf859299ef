package dev.lakeplan.planner.core.oracle;

import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.BinaryUtil;
import org.apache.iceberg.util.NaNUtil;
import org.apache.iceberg.util.UnicodeUtil;

/** The statistics that a writer would keep of some rows: always true, not always complete. */
final class RowMetrics {
  enum Detail {
    FULL,
    TRUNCATED,
    COUNTS,
    NONE,
    /** Each statistic of each column may be missing. */
    PATCHY,
    /** As old writers left them: no NaN counts, and NaN among the bounds. */
    LEGACY
  }

  private final Dice dice;
  private final Detail detail;
  private final Map<Integer, Long> sizes = new HashMap<>();
  private final Map<Integer, Long> counts = new HashMap<>();
  private final Map<Integer, Long> nulls = new HashMap<>();
  private final Map<Integer, Long> nans = new HashMap<>();
  private final Map<Integer, ByteBuffer> lowers = new HashMap<>();
  private final Map<Integer, ByteBuffer> uppers = new HashMap<>();

  private RowMetrics(Dice dice, Detail detail) {
    this.dice = dice;
    this.detail = detail;
  }

  static Metrics of(Dice dice, Detail detail, List<Column> columns, List<Row> rows) {
    if (detail == Detail.NONE) {
      return new Metrics(rows.size());
    }
    RowMetrics kept = new RowMetrics(dice, detail);
    for (Column column : columns) {
      if (column.isValued()) {
        kept.measure(column, rows);
      } else if (column.type().isListType()) {
        kept.put(kept.counts, column.type().asListType().elementId(), (long) rows.size());
      }
    }
    return new Metrics(
        (long) rows.size(),
        kept.sizes,
        kept.counts,
        kept.nulls,
        kept.nans,
        kept.lowers,
        kept.uppers);
  }

  private void measure(Column column, List<Row> rows) {
    int id = column.id();
    List<Object> present =
        rows.stream().map(row -> row.get(id, column.type())).filter(Objects::nonNull).toList();
    List<Object> ordered = present.stream().filter(value -> !NaNUtil.isNaN(value)).toList();
    put(sizes, id, 40L + dice.between(0, 100_000));
    put(counts, id, (long) rows.size());
    put(nulls, id, (long) rows.size() - present.size());
    if (detail != Detail.LEGACY
        && (column.is(Type.TypeID.FLOAT) || column.is(Type.TypeID.DOUBLE))) {
      put(nans, id, (long) present.size() - ordered.size());
    }
    List<Object> bounded = detail == Detail.LEGACY ? present : ordered;
    if (detail == Detail.COUNTS || bounded.isEmpty()) {
      return;
    }
    Comparator<Object> order = orderOf(column);
    Object lower = Collections.min(bounded, order);
    Object upper = Collections.max(bounded, order);
    if (NaNUtil.isNaN(bounded.get(0))) {
      lower = bounded.get(0);
    }
    if (detail == Detail.TRUNCATED) {
      int width = dice.oneOf(1, 2, 9, 16);
      if (column.is(Type.TypeID.STRING)) {
        lower = UnicodeUtil.truncateStringMin((String) lower, width);
        upper = UnicodeUtil.truncateStringMax((String) upper, width);
      } else if (column.is(Type.TypeID.BINARY) || column.is(Type.TypeID.FIXED)) {
        lower = BinaryUtil.truncateBinaryMin((ByteBuffer) lower, width);
        upper = BinaryUtil.truncateBinaryMax((ByteBuffer) upper, width);
      }
    }
    put(lowers, id, Conversions.toByteBuffer(column.type(), lower));
    put(uppers, id, Conversions.toByteBuffer(column.type(), upper));
  }

  /**
   * Parquet orders UUIDs by their unsigned bytes, and keeps both bounds or neither. Other writers
   * use Java's signed order.
   */
  private Comparator<Object> orderOf(Column column) {
    if (column.is(Type.TypeID.UUID) && dice.percent(50) && detail != Detail.PATCHY) {
      return Comparator.comparing(Object::toString);
    }
    return Comparators.forType(column.type().asPrimitiveType());
  }

  private <T> void put(Map<Integer, T> statistic, int id, T value) {
    if (value != null && (detail != Detail.PATCHY || dice.percent(65))) {
      statistic.put(id, value);
    }
  }
}
