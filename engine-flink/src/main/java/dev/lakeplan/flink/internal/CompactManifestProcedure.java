package dev.lakeplan.flink.internal;

import dev.lakeplan.catalog.internal.sql.CompactManifest;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.ProcedureHint;
import org.apache.flink.table.procedure.ProcedureContext;
import org.apache.flink.table.procedures.Procedure;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** The signature of {@link CompactManifest} in Flink. */
public final class CompactManifestProcedure implements Procedure {
  private final Tables tables;

  CompactManifestProcedure(Tables tables) {
    this.tables = tables;
  }

  /** Flink finds this method by its name. */
  @ProcedureHint(
      arguments = {
        @ArgumentHint(name = "table", type = @DataTypeHint("STRING")),
        @ArgumentHint(
            name = "manifest_sort_order",
            type = @DataTypeHint("STRING"),
            isOptional = true),
        @ArgumentHint(
            name = "manifest_sort_max_rewrite_size",
            type = @DataTypeHint("STRING"),
            isOptional = true),
        @ArgumentHint(name = "force", type = @DataTypeHint("BOOLEAN"), isOptional = true),
        @ArgumentHint(name = "dry_run", type = @DataTypeHint("BOOLEAN"), isOptional = true)
      },
      output = @DataTypeHint("ROW<" + CompactManifest.COLUMNS + ">"))
  public Row[] call(
      ProcedureContext context,
      @Nullable String table,
      @Nullable String order,
      @Nullable String maxRewriteSize,
      @Nullable Boolean force,
      @Nullable Boolean dryRun) {
    return CompactManifest.call(tables.named(table), order, maxRewriteSize, force, dryRun).stream()
        .map(Row::of)
        .toArray(Row[]::new);
  }
}
