package dev.lakeplan.distribution.cli;

import dev.lakeplan.distribution.assembly.Assembly;
import dev.lakeplan.distribution.rest.ReportJson;
import dev.lakeplan.distribution.rest.TableInspection;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

@Command(
    name = "inspect",
    description = "Shows how a table's files and manifests lie, and what would help.")
final class InspectCommand implements Callable<Integer> {
  private final Session session;

  @Mixin private final TableOptions table = new TableOptions();

  InspectCommand(Session session) {
    this.session = session;
  }

  @Override
  public Integer call() throws IOException {
    TableInspection inspection;
    try (Assembly assembly = session.open(table);
        ProgressLine progress = session.progress()) {
      inspection =
          assembly.get(TableInspection.Maker.class).of(table.latestFrom(assembly).get(), progress);
    }
    session.print(
        table.json
            ? ReportJson.line(inspection)
            : new InspectionText(
                    inspection.manifests(), inspection.coreSets(), table.warehouse.asArguments())
                .toString());
    return ExitCode.OK;
  }
}
