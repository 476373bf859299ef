package dev.lakeplan.iceberg.internal;

import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableUtil;

/** The tables whose files Lakeplan understands well enough to write or delete some. */
public final class SupportedTables {
  private SupportedTables() {}

  /**
   * Refuses any other table.
   *
   * @throws UnsupportedOperationException if it is encrypted, or of a format version after 3
   */
  public static void check(Table table, String name) {
    if (TableUtil.formatVersion(table) > 3
        || table.properties().containsKey(TableProperties.ENCRYPTION_TABLE_KEY)) {
      throw new UnsupportedOperationException(
          name + " is encrypted, or of a format version after 3, which is not supported");
    }
  }
}
