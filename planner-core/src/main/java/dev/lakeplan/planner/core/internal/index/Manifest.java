package dev.lakeplan.planner.core.internal.index;

import dev.lakeplan.iceberg.internal.ListedManifest;
import java.util.function.Function;

/** A manifest of one table, as one snapshot lists it. */
public final class Manifest {
  private final String id;
  private final ListedManifest listed;
  private final ResidentParts parts;

  Manifest(String tableId, ListedManifest listed, Function<String, ResidentParts> residents) {
    this.id = tableId + " " + listed.snapshotId() + " " + listed.length() + " " + listed.path();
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

  ResidentParts parts() {
    return parts;
  }
}
