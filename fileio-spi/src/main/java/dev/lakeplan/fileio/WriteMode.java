package dev.lakeplan.fileio;

/** What a write does when its file exists. */
public enum WriteMode {
  /** Fail with {@link FileExistsException}, at the latest on commit, and leave the file alone. */
  CREATE,
  /** Replace the file atomically. */
  REPLACE
}
