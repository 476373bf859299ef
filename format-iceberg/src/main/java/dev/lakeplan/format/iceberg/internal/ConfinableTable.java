package dev.lakeplan.format.iceberg.internal;

import dev.lakeplan.format.FormatTable;

/** A table whose manifests may name any file, because whoever may commit to it writes them. */
public interface ConfinableTable {
  /**
   * The same table, whose compactions read only its own folders. Otherwise a writer could have
   * another table's rows copied into this one.
   */
  FormatTable confined();
}
