package dev.lakeplan.compaction.iceberg;

import dev.lakeplan.compaction.spi.CompactableTable;
import dev.lakeplan.iceberg.internal.SupportedTables;
import dev.lakeplan.planner.ScanPlanner;
import dev.lakeplan.planner.ShardPruner;
import org.apache.iceberg.Table;

/**
 * Presents Iceberg tables to the {@link dev.lakeplan.compaction.Compactor}. It compacts their main
 * branch, in format versions 1 to 3. Instances are thread-safe, and serve any number of tables.
 */
public final class IcebergCompaction {
  private final ScanPlanner planner;
  private final ShardPruner shards;

  /**
   * Creates an instance that finds files with a planner.
   *
   * @param planner scans the tables; the caller closes it
   * @param shards tells which files are shards of a core set. With {@link ShardPruner#NONE} they
   *     count as plain files.
   */
  public IcebergCompaction(ScanPlanner planner, ShardPruner shards) {
    this.planner = planner;
    this.shards = shards;
  }

  /**
   * Presents a table for compaction. Its files are reached through its own {@code FileIO}.
   *
   * @param table a handle that can commit, from any catalog. A compaction refreshes it.
   * @return the table as the compactor needs it
   * @throws UnsupportedOperationException if the table is encrypted, or of a format version after 3
   */
  public CompactableTable of(Table table) {
    SupportedTables.check(table, table.name());
    return new IcebergTable(table, planner, shards);
  }
}
