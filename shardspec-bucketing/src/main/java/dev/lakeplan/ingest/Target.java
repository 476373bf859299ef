package dev.lakeplan.ingest;

import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;

/** The table that a request asks to load. It prints as the table's name. */
sealed interface Target {
  /** A table of the catalog, which need not exist. */
  record Named(TableIdentifier name) implements Target {
    @Override
    public String toString() {
      return name.toString();
    }
  }

  /** A table that the caller has loaded. */
  record Loaded(Table table) implements Target {
    @Override
    public String toString() {
      return table.name();
    }
  }
}
