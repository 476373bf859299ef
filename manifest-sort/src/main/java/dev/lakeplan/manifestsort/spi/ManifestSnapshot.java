package dev.lakeplan.manifestsort.spi;

import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** The manifests of a table at one time. */
public interface ManifestSnapshot {
  /** The table's name, for messages. */
  String tableName();

  /** The table's saved options, of which the rewriter reads those under {@code manifest-sort.}. */
  Map<String, String> options();

  /** The size that a manifest should have. */
  long targetManifestBytes();

  /** The size that a data file should have. */
  long targetFileBytes();

  /** What entries can be sorted by. */
  TableLayout layout();

  /** The manifests, in their list's order. */
  List<Manifest> manifests();

  /** A reader for one thread. What it returns is valid until its next call. */
  Function<Manifest, Entries> newReader();

  /** Starts to replace some of the manifests. Nothing is written yet. */
  Rewrite newRewrite();
}
