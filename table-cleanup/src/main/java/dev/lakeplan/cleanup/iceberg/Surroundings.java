package dev.lakeplan.cleanup.iceberg;

import java.util.List;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * What else depends on a table's files, as far as its catalog knows. The defaults know of nothing.
 * An implementation must be thread-safe.
 */
public interface Surroundings {
  /** Knows of no other table, and of no reader. */
  Surroundings NONE = new Surroundings() {};

  /**
   * Another table.
   *
   * @param name its name in the catalog
   * @param uuid its UUID, which very old tables lack
   * @param location its root
   * @param folders where it writes data files and metadata
   */
  record Neighbour(String name, @Nullable String uuid, String location, List<String> folders) {
    /**
     * Describes a table.
     *
     * @param name its name in the catalog
     * @param table its metadata
     * @return a description that does not keep the metadata in memory
     */
    public static Neighbour of(String name, TableMetadata table) {
      return new Neighbour(name, table.uuid(), table.location(), TableFolders.writtenBy(table));
    }
  }

  /**
   * A named reader of the table's commits.
   *
   * @param name what messages call it
   * @param snapshotId the last snapshot that it has read, or -1 if it has read none
   */
  record Reader(String name, long snapshotId) {}

  /** {@return all other tables of the catalog} */
  default List<Neighbour> neighbours() {
    return List.of();
  }

  /**
   * Finds the readers whose unread snapshots must stay.
   *
   * @param table the table's metadata
   * @return their positions
   */
  default List<Reader> readers(TableMetadata table) {
    return List.of();
  }
}
