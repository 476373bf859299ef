package dev.lakeplan.distribution.cli;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.lakeplan.batch.BatchRunner;
import dev.lakeplan.batch.internal.Words;
import dev.lakeplan.distribution.assembly.internal.TableReference;
import dev.lakeplan.distribution.assembly.internal.TableResolver;
import dev.lakeplan.distribution.rest.Names;
import dev.lakeplan.distribution.rest.ReportJson;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.ingest.IngestReport;
import dev.lakeplan.ingest.IngestRequest;
import dev.lakeplan.ingest.Ingestor;
import jakarta.inject.Inject;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "ingest",
    description = "Loads CSV, JSON Lines or Parquet files into a table, in one commit.")
final class IngestCommand implements Callable<Integer> {
  /** What {@code --json} prints. */
  record Report(@JsonUnwrapped IngestReport load, List<String> warnings) {}

  record Parts(TableResolver tables, Ingestor ingestor, RunnerOptions.Context runners) {
    @Inject
    Parts {}
  }

  private final Session session;
  private final List<String> warnings = new ArrayList<>();

  @Mixin private final TableOptions table = new TableOptions();

  @Parameters(
      index = "1..*",
      arity = "1..*",
      paramLabel = "FILE",
      description = "The files, gzipped or not, on any storage.")
  @SuppressWarnings("FieldCanBeFinal") // picocli replaces it.
  private List<String> files = new ArrayList<>();

  @Option(
      names = "--time-column",
      paramLabel = "NAME",
      description = "Partition a new table by this date or timestamp.")
  private @Nullable String timeColumn;

  @Option(
      names = "--granularity",
      paramLabel = "hour|day|month|year",
      description = "The length of those partitions. Default: day")
  private IngestRequest.@Nullable Granularity granularity;

  @Option(
      names = "--shard-by",
      paramLabel = "SCHEME:COLUMNS",
      description = "Such as hash:a,b or range:a. It needs --buckets or --target-rows.")
  private @Nullable String shardBy;

  @Option(names = "--buckets", paramLabel = "N", description = "The buckets in each partition.")
  private @Nullable Integer buckets;

  @Option(
      names = "--target-rows",
      paramLabel = "N",
      description = "The rows that a bucket should get.")
  private @Nullable Long targetRows;

  @Option(names = "--overwrite", description = "Replace the partitions that the load has rows for.")
  private boolean overwrite;

  @Option(
      names = "--rejects",
      paramLabel = "FILE",
      description = "Write bad rows here, and load the rest.")
  private @Nullable String rejects;

  @Option(
      names = "--parallelism",
      paramLabel = "N",
      description = "The number of sub-tasks. Default: one for each core")
  private @Nullable Integer parallelism;

  @Option(
      names = "--dry-run",
      description = "Check every row, show the schema and the shards, and write nothing.")
  private boolean dryRun;

  @Mixin private final RunnerOptions runners = new RunnerOptions();

  @Mixin private final InputFlags input = new InputFlags();

  IngestCommand(Session session) {
    this.session = session;
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    IngestReport report =
        table.reference().location().isPresent() ? loadAtLocation() : loadByName();
    if (report.rejectedRows() > 0) {
      session.warn(
          Words.count(report.rejectedRows(), "bad row")
              + (dryRun ? " would go to " : " went to ")
              + rejects);
    }
    session.print(table.json ? ReportJson.line(new Report(report, warnings)) : text(report));
    return ExitCode.OK;
  }

  private IngestReport loadByName() throws IOException, InterruptedException {
    TableIdentifier name = Usage.parse("TABLE", table.reference().text(), Names::parseNew);
    IngestRequest request = withOptions(IngestRequest.of(name, inputs()));
    return session.inWarehouse(
        table,
        dryRun,
        Parts.class,
        parts -> {
          parts.tables().prepareLoad(name, dryRun);
          return run(request, parts);
        });
  }

  private IngestReport loadAtLocation() throws IOException, InterruptedException {
    return session.onTable(
        table,
        !dryRun,
        Parts.class,
        parts -> run(withOptions(parts.tables().load(table.reference(), inputs(), dryRun)), parts));
  }

  private IngestReport run(IngestRequest request, Parts parts) {
    try (ProgressLine progress = session.progress()) {
      BatchRunner runner = runners.runner(parts.runners());
      IngestReport report =
          parts.ingestor().run(request.withWarningsTo(warnings::add), runner, progress);
      if (report.snapshotId().isPresent() && !report.created()) {
        new CommitIndexing(session, runner, parallelism)
            .run(
                () -> parts.tables().open(table.reference(), false),
                report.snapshotId().getAsLong(),
                progress);
      }
      return report;
    } finally {
      warnings.forEach(session::warn);
    }
  }

  private List<Location> inputs() {
    return files.stream().map(IngestCommand::location).toList();
  }

  private IngestRequest withOptions(IngestRequest plain) {
    IngestRequest request = plain.withInput(input.toOptions());
    request = timeColumn == null ? request : request.withTimeColumn(timeColumn);
    request = granularity == null ? request : request.withGranularity(granularity);
    request = shardBy == null ? request : request.withShardBy(shardBy);
    request = buckets == null ? request : request.withBuckets(buckets);
    request = targetRows == null ? request : request.withTargetRows(targetRows);
    request = rejects == null ? request : request.withRejects(location(rejects));
    request = parallelism == null ? request : request.withParallelism(parallelism);
    request = overwrite ? request.withOverwrite() : request;
    return dryRun ? request.withDryRun() : request;
  }

  private static Location location(String text) {
    return TableReference.normalized(Usage.parse("FILE", text, Location::of));
  }

  private static String text(IngestReport report) {
    StringBuilder text = new StringBuilder();
    if (report.created() || report.dryRun()) {
      String verb = !report.created() ? "The table" : report.dryRun() ? "Would create" : "Created";
      text.append(
          "%s %s%s:\n"
              .formatted(
                  verb,
                  report.table(),
                  report.partitioning().isEmpty()
                      ? ""
                      : ", partitioned by " + String.join(", ", report.partitioning())));
      int width =
          report.schema().stream().mapToInt(column -> column.name().length()).max().orElse(1);
      report
          .schema()
          .forEach(
              column ->
                  text.append(
                      ("  %-" + width + "s  %s\n").formatted(column.name(), column.type())));
    }
    String files =
        !report.shards().isEmpty()
            ? ", as " + Words.count(report.shards().size(), "shard")
            : report.dryRun() ? "" : ", as " + Words.count(report.dataFiles(), "file");
    return text
        + "%s %s into %s of %s%s%s\n"
            .formatted(
                report.dryRun() ? "Would load" : "Loaded",
                Words.count(report.rows(), "row"),
                Words.count(report.partitions(), "partition"),
                report.table(),
                files,
                report.snapshotId().isPresent()
                    ? ", in snapshot " + report.snapshotId().getAsLong()
                    : "");
  }
}
