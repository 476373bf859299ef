package dev.lakeplan.upkeep;

import java.util.Locale;

/** The jobs of upkeep, in the order in which a round runs them. */
public enum JobKind {
  /** Follows the advice of the query log. */
  TUNE,
  /** Packs small files and applies deletes. */
  COMPACT,
  /** Merges manifests, and sorts them if the table asks for that. */
  MANIFESTS,
  /** Adds new files to the table's value index. */
  INDEX,
  /** Expires snapshots, and deletes what only they held. */
  EXPIRE,
  /** Deletes the files that nothing refers to. */
  CLEAN;

  /** {@return the name in properties, in JSON and in metrics} */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
