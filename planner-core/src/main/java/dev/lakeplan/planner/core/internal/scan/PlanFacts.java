package dev.lakeplan.planner.core.internal.scan;

import dev.lakeplan.iceberg.internal.SnapshotTotals;
import dev.lakeplan.planner.PruningReport.Amount;
import dev.lakeplan.planner.core.internal.filter.RangeShares;
import dev.lakeplan.planner.core.internal.index.FileRow;
import dev.lakeplan.planner.core.internal.index.IndexedManifest;
import dev.lakeplan.planner.internal.ScanFacts;

/**
 * Measures a plan for the query log. It looks at no more than a sample of the first page, so that
 * it costs a small share of any plan.
 */
record PlanFacts(Page first, PruningTotals.OnePlan pruned, int openedManifests)
    implements ScanFacts.Source {

  private static final int WEIGHED_FILES = 64;
  private static final int FILES_FOR_RANGES = 4;

  /** Sums over some of the page's files. */
  private final class Sample {
    private final RangeShares ranges = new RangeShares(first.scan().condition());
    private final FileRow row = new FileRow();
    private long files;
    private double bytes;

    Sample(int pageFiles) {
      int stride = 1 + (pageFiles - 1) / WEIGHED_FILES;
      int rangeStride = 1 + (pageFiles - 1) / stride / FILES_FOR_RANGES;
      int at = 0;
      for (Slice slice : first.slices()) {
        if (at < slice.entries().length) {
          IndexedManifest manifest = first.open(slice.manifest());
          for (; at < slice.entries().length; at += stride) {
            long size = manifest.file(slice.entries()[at], row).fileSize();
            if (files++ % rangeStride == 0) {
              ranges.add(manifest, slice.entries()[at], size);
            }
            bytes += size;
          }
        }
        at -= slice.entries().length;
      }
    }
  }

  @Override
  public ScanFacts facts() {
    Scan scan = first.scan();
    int pageFiles = 0;
    for (Slice slice : first.slices()) {
      pageFiles += slice.entries().length;
    }
    Sample sample = new Sample(pageFiles);
    double average = sample.bytes / Math.max(1, sample.files);
    long planned = pruned.files().returned();
    long files = planned + pruned.files().skipped();
    long stated = scan.increment() == null ? SnapshotTotals.of(scan.snapshot()).bytes() : 0;
    double pageBytes = average * pageFiles;
    double bytes = Math.max(pageBytes, stated > 0 ? stated : average * files);
    // The files of later pages are taken to be like all others that are not on this one.
    double laterBytes =
        (bytes - pageBytes) * (planned - pageFiles) / Math.max(1, files - pageFiles);
    return new ScanFacts(
        scan.condition().toBoundExpression(),
        scan.increment() != null,
        new Amount(
            pruned.manifests().skipped() + pruned.manifests().returned(), files, Math.round(bytes)),
        new Amount(openedManifests, planned, Math.round(pageBytes + laterBytes)),
        Math.round(first.deletes().average() * planned),
        sample.ranges.byColumn());
  }
}
