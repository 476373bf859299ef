package dev.lakeplan.distribution.cli;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.lakeplan.batch.Progress;
import dev.lakeplan.distribution.assembly.Assembly;
import dev.lakeplan.distribution.rest.ReportJson;
import dev.lakeplan.distribution.rest.TableInspection;
import dev.lakeplan.format.FormatTable;
import dev.lakeplan.format.SplitRequest;
import dev.lakeplan.manifestsort.Inspection;
import dev.lakeplan.manifestsort.ManifestCompactor;
import dev.lakeplan.planner.Filter;
import dev.lakeplan.planner.PruningReport;
import dev.lakeplan.planner.ScanPlanner;
import dev.lakeplan.planner.ScanRequest;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.apache.iceberg.Table;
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
  public Integer call() throws IOException {
    Optional<Filter> filter = Optional.ofNullable(where).map(Usage::filter);
    Report report;
    try (Assembly assembly = session.open(table);
        ProgressLine progress = session.progress()) {
      Optional<FormatTable> other = table.inOtherFormat(assembly);
      report =
          other.isPresent()
              ? inspect(other.get(), filter, assembly, progress)
              : inspect(table.latestFrom(assembly).get(), filter, assembly, progress);
    }
    session.print(table.json ? ReportJson.line(report) : text(report));
    return ExitCode.OK;
  }

  private static Report inspect(
      Table table, Optional<Filter> filter, Assembly assembly, Progress progress) {
    ScanPlanner planner = assembly.get(ScanPlanner.class);
    Optional<PruningReport> explain =
        filter.map(rows -> planner.explain(table, ScanRequest.builder().filter(rows).build()));
    return new Report(assembly.get(TableInspection.Maker.class).of(table, progress), explain);
  }

  private static Report inspect(
      FormatTable table, Optional<Filter> filter, Assembly assembly, Progress progress) {
    Optional<PruningReport> explain =
        filter.flatMap(
            rows -> table.plan(new SplitRequest(rows, Optional.empty(), true, true)).explain());
    Inspection manifests =
        assembly.get(ManifestCompactor.class).inspect(table.manifests(), progress);
    return new Report(new TableInspection(manifests, List.of()), explain);
  }

  private String text(Report report) {
    TableInspection inspection = report.table();
    return new InspectionText(
            inspection.manifests(), inspection.coreSets(), table.warehouse.asArguments())
        + report
            .explain()
            .map(explain -> "\nA scan where " + where + "\n" + PlanText.funnel(explain))
            .orElse("");
  }
}
