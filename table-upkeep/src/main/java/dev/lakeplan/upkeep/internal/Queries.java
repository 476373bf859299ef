package dev.lakeplan.upkeep.internal;

import dev.lakeplan.format.FormatTable;
import dev.lakeplan.format.iceberg.internal.QueriedTable;
import dev.lakeplan.querylog.internal.Workload;
import dev.lakeplan.upkeep.Advice;
import dev.lakeplan.upkeep.QueryReport;
import dev.lakeplan.upkeep.internal.advice.Advisor;
import dev.lakeplan.upkeep.internal.advice.FileSizes;
import dev.lakeplan.upkeep.internal.advice.Rules;
import java.util.List;
import java.util.OptionalLong;
import org.apache.iceberg.Table;

/** Reads a table's query log, and judges it as upkeep would have its files lie. */
public record Queries(Toolkit toolkit, FormatTable table) {

  /** Every shape, with its cause and its cure. */
  public QueryReport report() {
    if (!(table instanceof QueriedTable queried)) {
      throw new UnsupportedOperationException(
          "%s has no query log, which only Iceberg tables have".formatted(table.name()));
    }
    return advisor(toolkit.workloadOf(queried.current())).report(rules());
  }

  /** The advice alone. Without recorded scans, that costs one listing. */
  List<Advice> advice() {
    Workload workload =
        table instanceof QueriedTable queried
            ? toolkit.workloadOf(queried.current())
            : Workload.NONE;
    return workload.shapes().isEmpty() ? List.of() : advisor(workload).advice(rules());
  }

  private Advisor advisor(Workload workload) {
    return new Advisor(table, workload, toolkit.threads(), false, toolkit.clock().millis());
  }

  private Rules rules() {
    OptionalLong tuned = tunedFileBytes();
    return new Rules() {
      @Override
      public long packedBytes(Table current) {
        return tuned.orElseGet(() -> Rules.super.packedBytes(current));
      }
    };
  }

  /** The size up to which files are packed, if tuning has laid the table out. */
  OptionalLong tunedFileBytes() {
    return table instanceof QueriedTable queried && TuningRecord.read(table.state()).hasLayout()
        ? OptionalLong.of(FileSizes.forPacking(queried.current()))
        : OptionalLong.empty();
  }
}
