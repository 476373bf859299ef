package dev.lakeplan.distribution.cli;

import com.google.inject.Inject;
import dev.lakeplan.batch.Workspace;
import dev.lakeplan.batch.internal.Durations;
import dev.lakeplan.batch.internal.Words;
import dev.lakeplan.cleanup.CleanReport;
import dev.lakeplan.cleanup.CleanRequest;
import dev.lakeplan.distribution.rest.ReportJson;
import dev.lakeplan.distribution.rest.internal.CleanArguments;
import dev.lakeplan.format.FormatTable;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "clean",
    description = "Deletes the files in a table's folder that nothing refers to.")
final class CleanCommand implements Callable<Integer> {
  private static final int SHOWN_FILES = 20;

  record Parts(FormatTable table, Workspace workspace) {
    @Inject
    Parts {}
  }

  private final Session session;

  @Option(
      names = "--older-than",
      paramLabel = "TIME",
      description = "Only files of this age, which must be more than any write takes. Default: 3d")
  private @Nullable String olderThan;

  @Option(names = "--allow-recent", description = "Accept an age under 24 hours.")
  private boolean allowRecent;

  @Option(names = "--force", description = "Go on although most of the data files look unused.")
  private boolean force;

  @Option(names = "--dry-run", description = "Say what would be deleted, and delete nothing.")
  private boolean dryRun;

  @Mixin private final TableOptions table = new TableOptions();

  CleanCommand(Session session) {
    this.session = session;
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    CleanRequest request = new CleanArguments(olderThan, allowRecent, force, dryRun).toRequest();
    CleanReport report =
        session.onTable(
            table,
            false,
            Parts.class,
            parts -> {
              try (ProgressLine progress = session.progress()) {
                return parts.table().cleanup().clean(request, parts.workspace(), progress);
              }
            });
    report.warnings().forEach(session::warn);
    session.print(table.json ? ReportJson.line(report) : text(report) + recent(report, request));
    return ExitCode.OK;
  }

  private static String text(CleanReport report) {
    long deleted = report.deleted().files();
    if (deleted == 0) {
      return "Nothing to clean among the %s of %s\n"
          .formatted(Words.count(report.listedFiles(), "file"), report.table());
    }
    String summary =
        "%s %s%s among the %s of %s\n"
            .formatted(
                report.dryRun() ? "Would delete" : "Deleted",
                ExpireCommand.files(report.orphans(), "unused file"),
                report.leftovers().files() == 0
                    ? ""
                    : " and " + ExpireCommand.files(report.leftovers(), "temporary file"),
                Words.count(report.listedFiles(), "file"),
                report.table());
    List<String> shown =
        report.examples().stream().limit(report.dryRun() ? SHOWN_FILES : 0).toList();
    return summary
        + shown.stream()
            .map(file -> "  " + InspectionText.printable(file) + "\n")
            .collect(Collectors.joining())
        + (report.dryRun() && shown.size() < deleted ? "  ...\n" : "");
  }

  private static String recent(CleanReport report, CleanRequest request) {
    return report.tooRecent() == 0
        ? ""
        : "Left %s younger than %s, which a writer may yet commit\n"
            .formatted(
                Words.count(report.tooRecent(), "unused file"),
                Durations.format(request.olderThan()));
  }
}
