package dev.lakeplan.planner.core.internal.scan;

import dev.lakeplan.planner.core.internal.index.ManifestIndex;
import dev.lakeplan.planner.core.internal.index.ManifestList;
import java.util.List;

/** Reads, ahead of any scan, all that a scan of a snapshot could need from storage. */
public final class Warming {
  private Warming() {}

  /** Keeps the scan's manifest list, and indexes its data and delete manifests. */
  public static void warm(ManifestIndex index, Scan scan) throws InterruptedException {
    // Not on this thread, where an interrupt would make a sound list look unreadable.
    ManifestList list =
        index.mapInParallel(List.of(new ScanManifests(index, scan)), ScanManifests::all).next();
    index.warm(list.deletes().manifests(), scan.io());
    index.warm(list.data().manifests(), scan.io());
  }
}
