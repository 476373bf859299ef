package dev.lakeplan.upkeep.internal.advice;

import dev.lakeplan.batch.ByteSizes;
import dev.lakeplan.batch.internal.Words;
import dev.lakeplan.querylog.internal.Sums;
import dev.lakeplan.upkeep.QueryShape;

/** What one scan reads on average. */
public record ScanReads(double files, double bytes, double deleteFiles) {

  /** Opening a file costs a query about as much as reading this many bytes. */
  static final double OPEN_BYTES = 512 << 10;

  /** The average of some scans. */
  public static ScanReads of(Sums scans) {
    return new ScanReads(
        scans.filesPlanned() / scans.scans(),
        scans.bytesPlanned() / scans.scans(),
        scans.deleteFiles() / scans.scans());
  }

  double cost() {
    return bytes + (files + deleteFiles) * OPEN_BYTES;
  }

  QueryShape.Reads shown() {
    return new QueryShape.Reads(Math.round(files * 10) / 10.0, Math.round(bytes));
  }

  /** The files and their size, for people. */
  public String text() {
    return "%s (%s)"
        .formatted(Words.count(Math.round(files), "file"), ByteSizes.format(Math.round(bytes)));
  }
}
