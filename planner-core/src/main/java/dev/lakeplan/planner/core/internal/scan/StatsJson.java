package dev.lakeplan.planner.core.internal.scan;

import dev.lakeplan.planner.core.internal.column.BytesColumn;
import dev.lakeplan.planner.core.internal.column.ColumnStats;
import dev.lakeplan.planner.core.internal.column.LongColumn;
import dev.lakeplan.planner.core.internal.index.IndexedManifest;
import dev.lakeplan.planner.core.internal.json.JsonOutput;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/**
 * Writes the statistics of one manifest's files, each kind as a map of {@code keys} and {@code
 * values}.
 */
final class StatsJson {
  private static final List<byte[]> COUNT_KEYS =
      keys("column-sizes", "value-counts", "null-value-counts", "nan-value-counts");
  private static final List<byte[]> BOUND_KEYS = keys("lower-bounds", "upper-bounds");
  private static final byte[] VALUES = JsonOutput.ascii("],\"values\":[");

  private final int[] fieldIds;
  private final LongColumn[][] counts;
  private final BytesColumn[][] bounds;
  private final int[] present;
  private final JsonOutput out;

  StatsJson(IndexedManifest manifest, List<Integer> statsIds, JsonOutput out) {
    this.fieldIds = new int[statsIds.size()];
    this.present = new int[fieldIds.length];
    this.counts = new LongColumn[fieldIds.length][];
    this.bounds = new BytesColumn[fieldIds.length][];
    this.out = out;
    for (int i = 0; i < fieldIds.length; i++) {
      fieldIds[i] = statsIds.get(i);
      ColumnStats stats = manifest.stats(fieldIds[i]);
      counts[i] =
          new LongColumn[] {
            stats.sizes(), stats.valueCounts(), stats.nullCounts(), stats.nanCounts()
          };
      bounds[i] = new BytesColumn[] {stats.lower(), stats.upper()};
    }
  }

  private static List<byte[]> keys(String... names) {
    return Stream.of(names)
        .map(name -> JsonOutput.toBytes(out -> out.key(name).raw("{\"keys\":[")))
        .toList();
  }

  void write(int entry) {
    if (fieldIds.length == 0) {
      return;
    }
    for (int kind = 0; kind < COUNT_KEYS.size(); kind++) {
      writeCounts(kind, entry);
    }
    for (int kind = 0; kind < BOUND_KEYS.size(); kind++) {
      writeBounds(kind, entry);
    }
  }

  private void writeCounts(int kind, int entry) {
    writeMap(
        COUNT_KEYS.get(kind),
        column -> counts[column][kind].has(entry),
        column -> out.number(counts[column][kind].get(entry)));
  }

  private void writeBounds(int kind, int entry) {
    writeMap(
        BOUND_KEYS.get(kind),
        column -> bounds[column][kind].has(entry),
        column -> {
          BytesColumn values = bounds[column][kind];
          out.hex(values.data(), values.start(entry), values.end(entry));
        });
  }

  private void writeMap(byte[] key, IntPredicate has, IntConsumer value) {
    int size = 0;
    for (int column = 0; column < fieldIds.length; column++) {
      if (has.test(column)) {
        present[size++] = column;
      }
    }
    if (size == 0) {
      return;
    }
    out.raw(key);
    for (int i = 0; i < size; i++) {
      out.separator(i).number(fieldIds[present[i]]);
    }
    out.raw(VALUES);
    for (int i = 0; i < size; i++) {
      out.separator(i);
      value.accept(present[i]);
    }
    out.raw(']').raw('}');
  }
}
