package dev.lakeplan.fileio;

import java.time.Instant;

/** A file's location, its size in bytes, and when it was last written. */
public record FileStatus(Location location, long size, Instant modified) {}
