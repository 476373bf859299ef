package dev.lakeplan.distribution.cli;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.lakeplan.distribution.rest.ReportJson;
import dev.lakeplan.distribution.rest.TableInspection;
import dev.lakeplan.distribution.upkeep.internal.Toolkits;
import dev.lakeplan.format.FormatTable;
import dev.lakeplan.format.SplitRequest;
import dev.lakeplan.format.iceberg.internal.IndexedTable;
import dev.lakeplan.format.iceberg.internal.ShardedTable;
import dev.lakeplan.manifestsort.ManifestCompactor;
import dev.lakeplan.planner.Filter;
import dev.lakeplan.planner.PruningReport;
import jakarta.inject.Inject;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "inspect",
    description = "Shows how a table's files and manifests lie, and what would help.")
final class InspectCommand implements Callable<Integer> {
  /** The inspection, and with a filter what each pruning stage removes. */
  record Report(
      @JsonUnwrapped TableInspection table,
      @JsonInclude(JsonInclude.Include.NON_ABSENT) Optional<PruningReport> explain) {}

  record Parts(FormatTable table, ManifestCompactor compactor, Toolkits toolkits) {
    @Inject
    Parts {}
  }

  private final Session session;

  @Option(
      names = "--where",
      paramLabel = "EXPR",
      description = "Also show how much of the table this filter keeps.")
  private @Nullable String where;

  @Mixin private final TableOptions table = new TableOptions();

  InspectCommand(Session session) {
    this.session = session;
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    Optional<Filter> filter = Optional.ofNullable(where).map(Usage::filter);
    Report report = session.onTable(table, false, Parts.class, parts -> inspect(parts, filter));
    requireNonNull(report.table().health()).warnings().forEach(session::warn);
    session.print(table.json ? ReportJson.line(report) : text(report));
    return ExitCode.OK;
  }

  private Report inspect(Parts parts, Optional<Filter> filter) {
    Optional<PruningReport> explain =
        filter.flatMap(
            rows ->
                parts.table().scan(new SplitRequest(rows, Optional.empty(), true, true)).explain());
    try (ProgressLine progress = session.progress()) {
      return new Report(
          new TableInspection(
                  parts.compactor().inspect(parts.table().manifests(), progress),
                  parts.table() instanceof ShardedTable sharded ? sharded.coreSets() : List.of(),
                  parts.table() instanceof IndexedTable indexed
                      ? indexed.indexedColumns()
                      : List.of())
              .withUpkeep(parts.toolkits().upkeep(), parts.table(), progress),
          explain);
    }
  }

  private String text(Report report) {
    TableInspection inspection = report.table();
    return new InspectionText(
            inspection.manifests(),
            inspection.coreSets(),
            inspection.valueIndex(),
            new HealthText(
                requireNonNull(inspection.health()),
                inspection.upkeep(),
                session.flags().warehouseArguments()),
            session.flags().warehouseArguments())
        + report
            .explain()
            .map(explain -> "\nA scan where " + where + "\n" + PlanText.funnel(explain))
            .orElse("");
  }
}
