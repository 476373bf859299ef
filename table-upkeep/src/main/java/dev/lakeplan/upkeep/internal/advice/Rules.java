package dev.lakeplan.upkeep.internal.advice;

import dev.lakeplan.iceberg.internal.parquet.ParquetFiles;
import dev.lakeplan.querylog.internal.ShapeStats;
import org.apache.iceberg.Table;

/** What a search for a design may propose. By default, anything. */
public interface Rules {

  /** Whether the files may be rewritten in some way. */
  default boolean allows(Design rewrite) {
    return true;
  }

  /** How many times its own cost each step must have saved the recorded scans. */
  default double gainOverCost() {
    return 0;
  }

  default boolean mayIndex(int column) {
    return true;
  }

  /** Whether a shape may ask for a change. Harm to a shape always counts. */
  default boolean heeds(ShapeStats shape) {
    return true;
  }

  /** The size up to which a compaction packs files. */
  default long packedBytes(Table table) {
    return ParquetFiles.targetBytes(table.properties());
  }
}
