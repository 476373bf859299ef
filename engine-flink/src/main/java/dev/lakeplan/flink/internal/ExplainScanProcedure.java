package dev.lakeplan.flink.internal;

import dev.lakeplan.catalog.internal.sql.ExplainScan;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** The signature of {@link ExplainScan} in Flink. */
public final class ExplainScanProcedure implements Procedure {
  private final Tables tables;

  ExplainScanProcedure(Tables tables) {
    this.tables = tables;
  }

  /** Flink finds this method by its name. */
  @ProcedureHint(
      arguments = {
        @ArgumentHint(name = "table", type = @DataTypeHint("STRING")),
        @ArgumentHint(name = "filter", type = @DataTypeHint("STRING"), isOptional = true)
      },
      output = @DataTypeHint("ROW<" + ExplainScan.COLUMNS + ">"))
  public Row[] call(ProcedureContext context, @Nullable String table, @Nullable String filter) {
    return ExplainScan.call(tables.named(table), filter, /* caseSensitive= */ true).stream()
        .map(Row::of)
        .toArray(Row[]::new);
  }
}
