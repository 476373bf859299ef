package dev.lakeplan.distribution.cli;

import com.google.inject.Inject;
import dev.lakeplan.batch.ByteSizes;
import dev.lakeplan.batch.Workspace;
import dev.lakeplan.batch.internal.Words;
import dev.lakeplan.cleanup.Deleted;
import dev.lakeplan.cleanup.ExpireReport;
import dev.lakeplan.cleanup.ExpireRequest;
import dev.lakeplan.distribution.rest.ReportJson;
import dev.lakeplan.distribution.rest.internal.ExpireArguments;
import dev.lakeplan.format.FormatTable;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "expire",
    description = "Expires a table's old snapshots, and deletes the files that only they held.")
final class ExpireCommand implements Callable<Integer> {
  record Parts(FormatTable table, Workspace workspace) {
    @Inject
    Parts {}
  }

  private final Session session;

  @Option(
      names = "--older-than",
      paramLabel = "TIME",
      description = "Expire snapshots from this age, such as 5d or 12h. Default: the table's own")
  private @Nullable String olderThan;

  @Option(
      names = "--retain-last",
      paramLabel = "N",
      description = "Keep so many snapshots of each branch, however old. Default: the table's own")
  private @Nullable Integer retainLast;

  @Option(names = "--dry-run", description = "Say what would be deleted, and change nothing.")
  private boolean dryRun;

  @Mixin private final TableOptions table = new TableOptions();

  ExpireCommand(Session session) {
    this.session = session;
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    ExpireRequest request = new ExpireArguments(olderThan, retainLast, dryRun).toRequest();
    ExpireReport report =
        session.onTable(
            table,
            !dryRun,
            Parts.class,
            parts -> {
              try (ProgressLine progress = session.progress()) {
                return parts.table().cleanup().expire(request, parts.workspace(), progress);
              }
            });
    report.warnings().forEach(session::warn);
    session.print(table.json ? ReportJson.line(report) : text(report));
    return ExitCode.OK;
  }

  private String text(ExpireReport report) {
    if (report.expiredSnapshots() == 0 && report.deleted().files() == 0) {
      return "Nothing to expire in %s, which keeps %s%s\n"
          .formatted(
              report.table(),
              Words.count(report.retainedSnapshots(), "snapshot"),
              olderThan == null && report.retainedSnapshots() > 1
                  ? ". --older-than overrides the table's retention"
                  : "");
    }
    return "%s %s of %s, which leaves %s\n%s %s and %s\n"
        .formatted(
            report.dryRun() ? "Would expire" : "Expired",
            Words.count(report.expiredSnapshots(), "snapshot"),
            report.table(),
            Words.number(report.retainedSnapshots()),
            report.dryRun() ? "Would delete" : "Deleted",
            files(report.dataFiles(), "data file"),
            files(report.metadataFiles(), "metadata file"));
  }

  static String files(Deleted files, String noun) {
    return Words.count(files.files(), noun) + " (" + ByteSizes.format(files.bytes()) + ")";
  }
}
