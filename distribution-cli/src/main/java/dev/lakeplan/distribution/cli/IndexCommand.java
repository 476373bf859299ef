package dev.lakeplan.distribution.cli;

import dev.lakeplan.batch.BatchRunner;
import dev.lakeplan.batch.ByteSizes;
import dev.lakeplan.batch.internal.Words;
import dev.lakeplan.cleanup.CleanableTable.Hold;
import dev.lakeplan.distribution.assembly.internal.TableResolver;
import dev.lakeplan.distribution.rest.ReportJson;
import dev.lakeplan.distribution.rest.internal.IndexArguments;
import dev.lakeplan.format.iceberg.internal.IndexedTable;
import dev.lakeplan.valueindex.IndexReport;
import dev.lakeplan.valueindex.IndexRequest;
import jakarta.inject.Inject;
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
    name = "index",
    description =
        "Indexes the values of columns, so that a look-up reads only the files that hold them.")
final class IndexCommand implements Callable<Integer> {
  record Parts(TableResolver tables, RunnerOptions.Context runners) {
    @Inject
    Parts {}
  }

  private final Session session;

  @Option(
      names = "--columns",
      split = ",",
      paramLabel = "NAME",
      description = "Index these columns too. The table remembers them.")
  private @Nullable List<String> columns;

  @Option(
      names = "--drop",
      split = ",",
      paramLabel = "NAME",
      description = "Delete the index of these columns.")
  private @Nullable List<String> drop;

  @Option(
      names = "--full",
      description = "Also check the whole index, repair it, and merge it into one part.")
  private boolean full;

  @Option(
      names = "--parallelism",
      paramLabel = "N",
      description = "The number of sub-tasks. Default: one for each core")
  private @Nullable Integer parallelism;

  @Option(names = "--dry-run", description = "Say what would be indexed, and write nothing.")
  private boolean dryRun;

  @Mixin private final RunnerOptions runners = new RunnerOptions();

  @Mixin private final TableOptions table = new TableOptions();

  IndexCommand(Session session) {
    this.session = session;
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    IndexRequest request =
        new IndexArguments(stripped(columns), stripped(drop), parallelism, full, dryRun)
            .toRequest();
    boolean commits = !dryRun && (columns != null || drop != null);
    IndexReport report =
        session.onTable(
            table,
            commits,
            Parts.class,
            parts -> {
              IndexedTable indexed = parts.tables().indexed(table.reference(), commits);
              try (ProgressLine progress = session.progress()) {
                BatchRunner runner = runners.runner(parts.runners());
                return (dryRun ? Hold.NONE : indexed.hold())
                    .during(() -> indexed.index(request, runner, progress));
              }
            });
    report.warnings().forEach(session::warn);
    session.print(table.json ? ReportJson.line(report) : text(report));
    return ExitCode.OK;
  }

  private static @Nullable List<String> stripped(@Nullable List<String> names) {
    return names == null ? null : names.stream().map(String::strip).toList();
  }

  private static String text(IndexReport report) {
    String dropped =
        report.droppedColumns().isEmpty()
            ? ""
            : "%s the value index of %s in %s\n"
                .formatted(
                    report.dryRun() ? "Would drop" : "Dropped",
                    String.join(", ", report.droppedColumns()),
                    report.table());
    if (report.columns().isEmpty()) {
      return dropped.isEmpty()
          ? report.table() + " has no value index. Choose its columns with --columns\n"
          : dropped;
    }
    String done =
        report.indexedFiles() == 0
            ? "Nothing to index in "
            : "%s %s of "
                .formatted(
                    report.dryRun() ? "Would index" : "Indexed",
                    Words.count(report.indexedFiles(), "file"));
    return dropped + done + report.table() + "\n" + coverage(report.columns());
  }

  /** A line for each indexed column. */
  static String coverage(List<IndexReport.Column> columns) {
    int width = columns.stream().mapToInt(column -> column.name().length()).max().orElse(1);
    return columns.stream()
        .map(
            column ->
                ("  %-" + width + "s  covers %s of %s, with %s in %s\n")
                    .formatted(
                        column.name(),
                        Words.number(column.coveredFiles()),
                        Words.count(column.files(), "file"),
                        Words.count(column.keys(), "key"),
                        ByteSizes.format(column.bytes())))
        .collect(Collectors.joining());
  }
}
