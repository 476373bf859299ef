package dev.lakeplan.planner;

import org.jspecify.annotations.Nullable;

/** A manifest or manifest list is missing, out of reach, truncated or corrupt. */
public final class UnreadableMetadataException extends PlanningException {
  private static final long serialVersionUID = 1L;

  private final String location;

  /** Reports a file and what is wrong with it. */
  public UnreadableMetadataException(String location, String problem, @Nullable Throwable cause) {
    super("Cannot read " + location + ": " + problem, cause);
    this.location = location;
  }

  /** The file that could not be read. */
  public String location() {
    return location;
  }
}
