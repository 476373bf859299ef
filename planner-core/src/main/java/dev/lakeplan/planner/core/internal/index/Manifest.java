package dev.lakeplan.planner.core.internal.index;

import dev.lakeplan.iceberg.internal.ListedManifest;

/**
 * A manifest of one table, as one snapshot lists it.
 *
 * @param id what its index is known by. It names the table too, so that no table can reach the
 *     index of another by listing its manifest.
 */
public record Manifest(String id, ListedManifest listed) {
  static Manifest of(String tableId, ListedManifest listed) {
    return new Manifest(
        tableId + " " + listed.snapshotId() + " " + listed.length() + " " + listed.path(), listed);
  }

  public String path() {
    return listed.path();
  }
}
