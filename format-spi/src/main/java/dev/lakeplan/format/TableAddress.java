package dev.lakeplan.format;

import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.Location;
import java.util.Map;

/**
 * Where a table lies, and how it is reached.
 *
 * @param storage the caller closes it
 * @param singleWriter whether the user vouches that nothing else commits to the table meanwhile
 * @param properties the format's own settings, without their prefix
 */
public record TableAddress(
    FileIO storage, Location location, boolean singleWriter, Map<String, String> properties) {
  /** Copies the properties. */
  public TableAddress {
    properties = Map.copyOf(properties);
  }

  /** A table without settings, which others may write too. */
  public static TableAddress of(FileIO storage, Location location) {
    return new TableAddress(storage, location, false, Map.of());
  }
}
