package dev.lakeplan.upkeep.internal.advice;

import dev.lakeplan.iceberg.internal.SnapshotTotals;
import dev.lakeplan.iceberg.internal.parquet.ParquetFiles;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;

/**
 * The sizes of a tuned table's files. Nothing can be pruned from a table that is one file, so a
 * small table gets smaller files than Iceberg's default, unless its properties choose a size.
 */
public final class FileSizes {

  private static final long LEAST_BYTES = 2 << 20;
  private static final int MOST_FILES = 256;

  private static final long LEAST_PACKED_BYTES = 64 << 10;
  private static final int FEWEST_FILES = 64;

  private FileSizes() {}

  /** The size of the files that a sort writes. */
  static long forSorting(Map<String, String> properties, double tableBytes) {
    long target = ParquetFiles.targetBytes(properties);
    return properties.containsKey(TableProperties.WRITE_TARGET_FILE_SIZE_BYTES)
        ? target
        : Math.min(target, Math.max(LEAST_BYTES, (long) (tableBytes / MOST_FILES) >> 20 << 20));
  }

  /**
   * The size up to which files are packed. Sorted ones stay until the table has doubled, and a
   * small table keeps enough files for its index to rule most of them out.
   */
  public static long forPacking(Table table) {
    long bytes = SnapshotTotals.of(table.currentSnapshot()).bytes();
    long sorted = forSorting(table.properties(), bytes / 2.0);
    return table.properties().containsKey(TableProperties.WRITE_TARGET_FILE_SIZE_BYTES)
        ? sorted
        : Math.min(sorted, Math.max(LEAST_PACKED_BYTES, (bytes / FEWEST_FILES) >> 10 << 10));
  }
}
