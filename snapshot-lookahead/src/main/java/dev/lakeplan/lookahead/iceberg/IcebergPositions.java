package dev.lakeplan.lookahead.iceberg;

import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.lookahead.NamedConsumer;
import dev.lakeplan.lookahead.spi.FollowException;
import java.util.List;
import org.apache.iceberg.TableMetadata;

/**
 * Tells how far named consumers have read an Iceberg table, so that an expiry can spare the rest.
 */
public final class IcebergPositions {
  /**
   * One consumer's position in one branch.
   *
   * @param consumer the consumer's name
   * @param snapshotId the last snapshot that it has passed, or -1 if it is before the first
   */
  public record Position(String consumer, long snapshotId) {}

  private IcebergPositions() {}

  /**
   * Reads the positions in all branches of a table, and changes none.
   *
   * @param storage where the positions are stored
   * @param folder the folder that holds the positions of all consumers
   * @param table the table's metadata
   * @return the positions, without those that wait for the table's full state
   * @throws FollowException if a position is damaged, or storage fails
   */
  public static List<Position> in(FileIO storage, Location folder, TableMetadata table) {
    return NamedConsumer.cursorsIn(storage, folder, BranchHistory.identityOf(table)).stream()
        .map(stored -> new Position(stored.getKey(), BranchHistory.snapshotIn(stored.getValue())))
        .toList();
  }
}
