package dev.lakeplan.catalog.internal.sql;

import dev.lakeplan.batch.InvalidOptionsException;
import dev.lakeplan.planner.PruningReport;
import dev.lakeplan.planner.ScanRequest;
import org.apache.iceberg.Table;

/** A table of a {@code LakeplanCatalog}, which is the only kind that a procedure works on. */
public interface LakeplanTable extends Table {
  /** Counts what each pruning stage removes from a scan, in this process. */
  PruningReport explain(ScanRequest request);

  /** The table as of its last commit, which an engine's cached handle may not have seen. */
  static LakeplanTable latest(Table table) {
    if (!(table instanceof LakeplanTable ours)) {
      throw new InvalidOptionsException(
          table.name()
              + " is a metadata table, or one that its catalog insists on planning itself");
    }
    ours.refresh();
    return ours;
  }
}
