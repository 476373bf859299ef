package dev.lakeplan.format;

import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.Location;

/** A table format, found by {@link java.util.ServiceLoader}. */
public interface TableFormat {
  /** What users call it. Its settings are those under {@code catalog.NAME.}. */
  String name();

  /** Whether a table of this format lies at a location. */
  boolean holds(FileIO storage, Location location);

  /** The table at a location that {@link #holds} one. */
  FormatTable open(TableAddress address);
}
