package dev.lakeplan.distribution.cli;

import com.google.inject.Inject;
import dev.lakeplan.distribution.rest.ReportJson;
import dev.lakeplan.distribution.upkeep.internal.Toolkits;
import dev.lakeplan.format.FormatTable;
import dev.lakeplan.upkeep.QueryReport;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

@Command(
    name = "queries",
    description = "Shows which queries read most of a table, why, and what would help.")
final class QueriesCommand implements Callable<Integer> {

  record Parts(FormatTable table, Toolkits toolkits) {
    @Inject
    Parts {}
  }

  private final Session session;

  @Mixin private final TableOptions table = new TableOptions();

  QueriesCommand(Session session) {
    this.session = session;
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    QueryReport report =
        session.onTable(
            table, false, Parts.class, parts -> parts.toolkits().upkeep().queries(parts.table()));
    session.print(
        table.json
            ? ReportJson.line(report)
            : new QueriesText(session.flags().warehouseArguments()).of(report));
    return ExitCode.OK;
  }
}
