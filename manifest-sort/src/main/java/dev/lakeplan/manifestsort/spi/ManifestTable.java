package dev.lakeplan.manifestsort.spi;

/** A table of some format, as the rewriter needs it. */
@FunctionalInterface
public interface ManifestTable {
  /** The table as of its last commit. */
  ManifestSnapshot latest();
}
