package dev.lakeplan.cleanup.iceberg;

import java.util.List;
import java.util.function.Supplier;
import org.apache.iceberg.Table;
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
   * @param load asks the catalog for the table. It is called only if the two share a folder.
   */
  record Neighbour(
      String name,
      @Nullable String uuid,
      String location,
      List<String> folders,
      Supplier<Table> load) {
    /**
     * Describes a table, and does not keep its metadata in memory.
     *
     * @param name its name in the catalog
     * @param load asks the catalog for the table, now and whenever it is called
     * @return the description
     */
    public static Neighbour of(String name, Supplier<Table> load) {
      TableMetadata table = Version.of(load.get()).metadata();
      return new Neighbour(
          name, table.uuid(), table.location(), TableFolders.writtenBy(table), load);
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
