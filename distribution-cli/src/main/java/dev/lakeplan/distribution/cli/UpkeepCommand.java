package dev.lakeplan.distribution.cli;

import com.google.inject.Inject;
import dev.lakeplan.batch.internal.Words;
import dev.lakeplan.distribution.assembly.internal.TableFinder;
import dev.lakeplan.distribution.rest.ReportJson;
import dev.lakeplan.distribution.upkeep.internal.Toolkits;
import dev.lakeplan.format.FormatTable;
import dev.lakeplan.upkeep.Upkeep;
import dev.lakeplan.upkeep.UpkeepReport;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "upkeep",
    description = "Runs one round of whatever is due on some tables, as for cron.")
final class UpkeepCommand implements Callable<Integer> {
  record Parts(TableFinder finder, Toolkits toolkits) {
    @Inject
    Parts {}
  }

  /** The errors are those of patterns, and of tables on which no round could begin. */
  record Report(boolean dryRun, List<UpkeepReport> tables, List<String> errors) {}

  private final Session session;

  @Parameters(
      paramLabel = "PATTERN",
      arity = "1..*",
      description = "Names such as 'sales.*', or a folder of tables such as ./paimon.")
  private List<String> patterns = List.of();

  @Option(names = "--dry-run", description = "Say what is due, and change nothing.")
  private boolean dryRun;

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  UpkeepCommand(Session session) {
    this.session = session;
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    Report report = session.onTables(patterns, Parts.class, wanted -> parts -> run(wanted, parts));
    if (json) {
      session.print(ReportJson.line(report));
    }
    long failures =
        report.errors().size()
            + report.tables().stream()
                .flatMap(table -> table.jobs().stream())
                .filter(job -> job.error() != null)
                .count();
    if (failures > 0) {
      throw new IllegalStateException(
          "The round has ended with " + Words.count(failures, "failure"));
    }
    return ExitCode.OK;
  }

  private Report run(List<String> wanted, Parts parts) throws IOException {
    List<String> errors = new ArrayList<>();
    Consumer<String> failed =
        message -> {
          errors.add(message);
          session.warn(message);
        };
    Upkeep upkeep = parts.toolkits().upkeep();
    List<UpkeepReport> reports = new ArrayList<>();
    for (TableFinder.Found found : parts.finder().findAll(wanted, !dryRun, failed)) {
      UpkeepReport report;
      try (FormatTable table = found.opener().get();
          ProgressLine progress = session.progress()) {
        report = dryRun ? upkeep.dryRun(table, progress) : upkeep.run(table, progress);
      } catch (RuntimeException e) {
        failed.accept(found.name() + ": " + parts.toolkits().describe(e));
        continue;
      }
      reports.add(report);
      report.jobs().stream()
          .filter(job -> job.error() != null)
          .forEach(
              job ->
                  session.warn(
                      "%s: %s failed: %s"
                          .formatted(report.table(), job.job().label(), job.error())));
      if (!json) {
        session.print(text(report));
      }
    }
    return new Report(dryRun, reports, errors);
  }

  private static String text(UpkeepReport report) {
    Stream<String> jobs =
        report.jobs().stream()
            .map(
                job ->
                    switch (job.state()) {
                      case PLANNED -> "Would run " + job.job().label() + ". " + job.reason();
                      case DONE -> String.valueOf(job.result());
                      default -> "The job " + job.job().label() + " failed";
                    });
    List<String> lines =
        Stream.concat(jobs, Stream.ofNullable(report.skipped()).map("Skipped, because "::concat))
            .toList();
    return (lines.isEmpty() ? List.of("Nothing is due") : lines)
        .stream()
            .map(line -> InspectionText.printable(report.table() + ": " + line) + "\n")
            .collect(Collectors.joining());
  }
}
