package dev.lakeplan.planner.core.internal.index;

import dev.lakeplan.iceberg.internal.manifest.ListedManifest;
import dev.lakeplan.planner.core.internal.MetadataFiles;
import java.util.Objects;
import java.util.function.Function;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableMetadata;

/**
 * A manifest of one table, as one snapshot lists it.
 *
 * @param id what its index is known by. It names the table too, so that no table can reach the
 *     index of another by listing its manifest.
 * @param scope the part of that id which names the table
 * @param countsAddUp whether the counts of its list add up to its snapshot's total
 * @param spec its partition spec. Only a manifest without live files can have outlived that.
 * @param tableColumns the most columns that an entry can have statistics for
 */
public record Manifest(
    String id,
    String scope,
    ListedManifest listed,
    boolean countsAddUp,
    PartitionSpec spec,
    int tableColumns,
    ResidentParts parts) {
  static Manifest of(
      TableMetadata table,
      ListedManifest listed,
      boolean countsAddUp,
      Function<String, ResidentParts> residents) {
    String scope = MetadataFiles.cacheScope(table);
    String id = scope + " " + listed.snapshotId() + " " + listed.length() + " " + listed.path();
    PartitionSpec spec =
        Objects.requireNonNullElse(table.spec(listed.specId()), PartitionSpec.unpartitioned());
    return new Manifest(
        id, scope.intern(), listed, countsAddUp, spec, table.lastColumnId(), residents.apply(id));
  }

  public String path() {
    return listed.path();
  }

  /** Its live files as its list counts them, or 0 if the list does not. */
  public int listedFiles() {
    return Math.max(0, listed.liveFiles());
  }
}
