package dev.lakeplan.planner.core.internal.index;

import java.util.Set;
import org.apache.iceberg.io.FileIO;

/** What the index needs from a scan to read a manifest that has no image yet. */
public interface ManifestAccess {
  FileIO io();

  /** The columns whose statistics the scan expects to use. It may still ask for any other. */
  Set<Integer> columnIds();
}
