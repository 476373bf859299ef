package dev.lakeplan.iceberg.internal;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The per-column statistics of a manifest, turned from a map per entry into vectors per column. */
public final class StatsTable {
  /** One table column's statistics, with a row per entry. Bounds are in Iceberg's binary form. */
  public static final class Column {
    private final LongVector[] counts = {
      new LongVector(), new LongVector(), new LongVector(), new LongVector()
    };
    private final BytesVector[] bounds = {new BytesVector(), new BytesVector()};
    private int fieldId;

    /** The column's field id. */
    public int fieldId() {
      return fieldId;
    }

    /** Its sizes, value counts, null counts and NaN counts. */
    public List<LongVector> counts() {
      return List.of(counts);
    }

    /** Its lower and upper bounds. */
    public List<BytesVector> bounds() {
      return List.of(bounds);
    }

    LongVector counts(int slot) {
      return counts[slot];
    }

    BytesVector bounds(int slot) {
      return bounds[slot];
    }
  }

  private static final int DIRECT_IDS = 4096;

  private final @Nullable Column[] direct = new Column[DIRECT_IDS];
  private final Map<Integer, Column> byId = new TreeMap<>();
  private final Deque<Column> spare = new ArrayDeque<>();

  StatsTable() {}

  /** The columns that any entry has a statistic for, by rising field id. */
  public Collection<Column> columns() {
    return byId.values();
  }

  /** A map field's place among the counts or the bounds of a {@link Column}. */
  static int slot(EntryField field) {
    return switch (field) {
      case COLUMN_SIZES, LOWER_BOUNDS -> 0;
      case VALUE_COUNTS, UPPER_BOUNDS -> 1;
      case NULL_COUNTS -> 2;
      case NAN_COUNTS -> 3;
      default -> throw new IllegalArgumentException(field + " is no statistic");
    };
  }

  Column column(long fieldId) {
    Column column = fieldId >= 0 && fieldId < DIRECT_IDS ? direct[(int) fieldId] : null;
    return column != null ? column : byId.computeIfAbsent(Math.toIntExact(fieldId), this::add);
  }

  private Column add(int fieldId) {
    Column column = spare.isEmpty() ? new Column() : spare.remove();
    column.fieldId = fieldId;
    if (fieldId >= 0 && fieldId < DIRECT_IDS) {
      direct[fieldId] = column;
    }
    return column;
  }

  void clear() {
    // Spares are reused in order of id, so that each tends to meet values of the same size again.
    spare.clear();
    for (Column column : byId.values()) {
      column.counts().forEach(ColumnVector::clear);
      column.bounds().forEach(ColumnVector::clear);
      spare.add(column);
    }
    byId.clear();
    Arrays.fill(direct, null);
  }
}
