package dev.lakeplan.lookahead;

import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.lookahead.spi.FollowException;
import java.util.List;
import java.util.Map;

/**
 * A name under which a stream stores its position. It has a position in each table that it reads.
 * If two streams open one consumer on one table, the later takes over and the earlier fails. It is
 * immutable.
 */
public final class NamedConsumer {
  final FileIO storage;
  final Location folder;
  final String name;
  final boolean resets;

  private NamedConsumer(FileIO storage, Location folder, String name, boolean resets) {
    this.storage = storage;
    this.folder = folder;
    this.name = name;
    this.resets = resets;
  }

  /**
   * Names a consumer. Nothing is read or written until a stream opens it.
   *
   * @param storage where the positions are stored. The caller closes it, after the streams.
   * @param folder the folder that holds the positions of all consumers
   * @param name up to 100 letters, digits, dots, dashes and underscores, not starting with a dot or
   *     a dash
   * @return the consumer, for {@link StreamOptions#withConsumer}
   * @throws IllegalArgumentException if the name is not of that form
   */
  public static NamedConsumer in(FileIO storage, Location folder, String name) {
    if (!name.matches("\\w[\\w.-]{0,99}")) {
      throw new IllegalArgumentException(
          "A consumer's name is up to 100 of A-Z, a-z, 0-9, '_', '.' and '-', and starts with none of the last two: '"
              + name
              + "'");
    }
    return new NamedConsumer(storage, folder, name, false);
  }

  /**
   * Reads the positions that all consumers have stored for one table, and changes none.
   *
   * @param storage where the positions are stored
   * @param folder the folder that holds the positions of all consumers
   * @param identity the table's identity. That of each of its branches starts with it.
   * @return each consumer's name with a cursor, once for each branch that it reads
   * @throws FollowException if a position is damaged, or storage fails
   */
  public static List<Map.Entry<String, String>> cursorsIn(
      FileIO storage, Location folder, String identity) {
    return StoredPosition.cursorsIn(storage, folder, identity);
  }

  /** Returns a copy that makes a stream drop the stored position, and obey its start. */
  public NamedConsumer withReset() {
    return new NamedConsumer(storage, folder, name, true);
  }
}
