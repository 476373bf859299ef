package dev.lakeplan.distribution.cli;

import com.google.common.base.Splitter;
import dev.lakeplan.batch.BatchRunner;
import dev.lakeplan.batch.ByteSizes;
import dev.lakeplan.batch.InvalidOptionsException;
import dev.lakeplan.batch.internal.Words;
import dev.lakeplan.cleanup.CleanableTable.Hold;
import dev.lakeplan.compaction.CompactReport;
import dev.lakeplan.compaction.CompactRequest;
import dev.lakeplan.compaction.Compactor;
import dev.lakeplan.compaction.spi.CompactableTable;
import dev.lakeplan.compaction.spi.Tally;
import dev.lakeplan.distribution.rest.ReportJson;
import dev.lakeplan.format.FormatTable;
import jakarta.inject.Inject;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "compact",
    description =
        "Packs a table's small files, applies its deletes and sorts its rows, in one commit.")
final class CompactCommand implements Callable<Integer> {
  record Parts(FormatTable table, RunnerOptions.Context runners) {
    @Inject
    Parts {}
  }

  private final Session session;

  @Option(
      names = "--partition",
      paramLabel = "K=V[,K=V]",
      description = "Only the partitions with these values. Repeat it for more.")
  private @Nullable List<String> partitions;

  @Option(
      names = "--target-file-size",
      paramLabel = "SIZE",
      description = "Default: the table's own target")
  private @Nullable String targetFileSize;

  @Option(
      names = "--parallelism",
      paramLabel = "N",
      description = "The number of sub-tasks. Default: one for each core")
  private @Nullable Integer parallelism;

  @Option(
      names = "--sort-by",
      split = ",",
      paramLabel = "COLUMN",
      description =
          "Sort each partition into files that do not overlap. Add ' desc' to a column to reverse it.")
  private @Nullable List<String> sortBy;

  @Option(
      names = "--z-order",
      split = ",",
      paramLabel = "COLUMN",
      description = "Sort each partition so that each of these columns prunes files.")
  private @Nullable List<String> zOrder;

  @Option(names = "--force", description = "Also rewrite the files that have nothing to gain.")
  private boolean force;

  @Option(
      names = "--current-spec",
      description = "Also move files of older partition specs to the current one.")
  private boolean currentSpec;

  @Option(names = "--scheduled", description = "Leave buckets alone that have little to gain.")
  private boolean scheduled;

  @Option(names = "--dry-run", description = "Say what would be rewritten, and write nothing.")
  private boolean dryRun;

  @Mixin private final RunnerOptions runners = new RunnerOptions();

  @Mixin private final TableOptions table = new TableOptions();

  CompactCommand(Session session) {
    this.session = session;
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    CompactRequest request = request();
    CompactReport report =
        session.onTable(
            table,
            !dryRun,
            Parts.class,
            parts -> {
              try (ProgressLine progress = session.progress()) {
                CompactableTable files = parts.table().dataFiles();
                BatchRunner runner = runners.runner(parts.runners());
                CompactReport done =
                    (dryRun ? Hold.NONE : parts.table().hold())
                        .during(() -> Compactor.run(files, request, runner, progress));
                if (done.snapshotId() != null) {
                  new CommitIndexing(session, runner, parallelism)
                      .run(parts::table, done.snapshotId(), progress);
                }
                return done;
              }
            });
    report.compacted().warnings().forEach(session::warn);
    session.print(table.json ? ReportJson.line(report) : text(report));
    return ExitCode.OK;
  }

  private CompactRequest request() {
    CompactRequest request = CompactRequest.defaults().withManual(!scheduled);
    for (String partition : Objects.requireNonNullElse(partitions, List.<String>of())) {
      request =
          request.withPartition(
              Usage.parse(
                  "--partition",
                  partition,
                  Splitter.on(',').trimResults().withKeyValueSeparator(Splitter.on('=').limit(2))
                      ::split));
    }
    request =
        targetFileSize == null
            ? request
            : request.withTargetFileBytes(
                Usage.parse("--target-file-size", targetFileSize, ByteSizes::parse));
    request = parallelism == null ? request : request.withParallelism(parallelism);
    return withLayout(dryRun ? request.withDryRun() : request);
  }

  private CompactRequest withLayout(CompactRequest plain) {
    if (sortBy != null && zOrder != null) {
      throw new InvalidOptionsException("Give either --sort-by or --z-order");
    } else if (force && scheduled) {
      throw new InvalidOptionsException("Give either --force or --scheduled");
    }
    CompactRequest request = force ? plain.withForce() : plain;
    request = currentSpec ? request.withCurrentSpec() : request;
    request =
        sortBy == null ? request : request.withSortBy(sortBy.stream().map(String::strip).toList());
    return zOrder == null
        ? request
        : request.withZOrder(zOrder.stream().map(String::strip).toList());
  }

  private static String text(CompactReport report) {
    Tally done = report.compacted();
    if (done.removedFiles() == 0) {
      return report.removedDeleteFiles() == 0
          ? "Nothing to compact in " + report.table() + "\n"
          : "%s %s of %s that applied to no data file%s\n"
              .formatted(
                  report.dryRun() ? "Would drop" : "Dropped",
                  Words.count(report.removedDeleteFiles(), "delete file"),
                  report.table(),
                  report.dryRun() ? "" : ", in snapshot " + report.snapshotId());
    }
    String what =
        "%s (%s) in %s of %s"
            .formatted(
                Words.count(done.removedFiles(), "file"),
                ByteSizes.format(done.removedBytes()),
                Words.count(done.buckets(), "bucket"),
                report.table());
    if (report.dryRun()) {
      return "Would compact " + what + "\n";
    }
    return "Compacted %s into %s (%s), in snapshot %d\nLeft out %s, and dropped %s\n"
        .formatted(
            what,
            Words.count(done.addedFiles(), "file"),
            ByteSizes.format(done.addedBytes()),
            report.snapshotId(),
            Words.count(done.deletedRows(), "deleted row"),
            Words.count(report.removedDeleteFiles(), "delete file"));
  }
}
