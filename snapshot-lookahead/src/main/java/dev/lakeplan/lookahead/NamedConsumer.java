package dev.lakeplan.lookahead;

import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.Location;

/**
 * A name under which a stream stores its position. It has a position in each table that it reads.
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
   * A consumer whose positions lie below a folder. The caller closes the storage.
   *
   * @throws IllegalArgumentException unless the name is up to 100 letters, digits, dots, dashes and
   *     underscores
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

  /** The same, but a stream that opens it drops its stored position, and obeys its start. */
  public NamedConsumer withReset() {
    return new NamedConsumer(storage, folder, name, true);
  }
}
