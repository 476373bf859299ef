package dev.lakeplan.planner.core.internal.index;

import dev.lakeplan.iceberg.internal.ListedManifest;
import java.util.function.Function;
import org.apache.iceberg.TableMetadata;

/** A manifest of one table, as one snapshot lists it. */
public final class Manifest {
  private final String id;
  private final ListedManifest listed;
  private final int tableColumns;
  private final ResidentParts parts;

  Manifest(TableMetadata table, ListedManifest listed, Function<String, ResidentParts> residents) {
    this.tableColumns = table.lastColumnId();
    this.id =
        MetadataFiles.cacheScope(table)
            + " "
            + listed.snapshotId()
            + " "
            + listed.length()
            + " "
            + listed.path();
    this.listed = listed;
    this.parts = residents.apply(id);
  }

  /**
   * What its index is known by. It names the table too, so that no table can reach the index of
   * another by listing its manifest.
   */
  public String id() {
    return id;
  }

  public ListedManifest listed() {
    return listed;
  }

  public String path() {
    return listed.path();
  }

  /** The most columns that an entry can have statistics for. */
  int tableColumns() {
    return tableColumns;
  }

  ResidentParts parts() {
    return parts;
  }
}
