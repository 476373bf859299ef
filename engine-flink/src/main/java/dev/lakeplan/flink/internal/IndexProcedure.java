package dev.lakeplan.flink.internal;

import dev.lakeplan.catalog.internal.sql.IndexValues;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** The signature of {@link IndexValues} in Flink. */
public final class IndexProcedure implements Procedure {
  private final Tables tables;

  IndexProcedure(Tables tables) {
    this.tables = tables;
  }

  /** Flink finds this method by its name. */
  @ProcedureHint(
      arguments = {
        @ArgumentHint(name = "table", type = @DataTypeHint("STRING")),
        @ArgumentHint(name = "columns", type = @DataTypeHint("STRING"), isOptional = true),
        @ArgumentHint(name = "drop_columns", type = @DataTypeHint("STRING"), isOptional = true),
        @ArgumentHint(name = "dry_run", type = @DataTypeHint("BOOLEAN"), isOptional = true)
      },
      output = @DataTypeHint("ROW<" + IndexValues.COLUMNS + ">"))
  public Row[] call(
      ProcedureContext context,
      @Nullable String table,
      @Nullable String columns,
      @Nullable String dropColumns,
      @Nullable Boolean dryRun) {
    return IndexValues.call(tables.named(table), columns, dropColumns, dryRun).stream()
        .map(Row::of)
        .toArray(Row[]::new);
  }
}
