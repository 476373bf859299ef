package dev.lakeplan.cleanup.iceberg;

import dev.lakeplan.cleanup.CleanableTable;
import dev.lakeplan.fileio.FileIO;
import java.util.function.Supplier;
import org.apache.iceberg.Table;

/** Presents Iceberg tables of format versions 1 to 3 for expiry and clean-up. */
public final class IcebergCleanup {
  private IcebergCleanup() {}

  /**
   * Presents a table.
   *
   * @param load asks the catalog for a handle that can commit. It must not answer from a cache.
   * @param storage lists and deletes the table's files. The caller closes it.
   * @param surroundings the other tables and the readers whose files must stay
   * @return the table, of which nothing has been read yet
   */
  public static CleanableTable of(Supplier<Table> load, FileIO storage, Surroundings surroundings) {
    return new CleanedTable(load, storage, surroundings);
  }
}
