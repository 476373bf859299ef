package dev.lakeplan.distribution.cli;

import dev.lakeplan.batch.ByteSizes;
import dev.lakeplan.batch.internal.Words;
import dev.lakeplan.cleanup.CleanableTable.Hold;
import dev.lakeplan.distribution.rest.PassArguments;
import dev.lakeplan.distribution.rest.ReportJson;
import dev.lakeplan.format.FormatTable;
import dev.lakeplan.manifestsort.ManifestCompactor;
import dev.lakeplan.manifestsort.PassReport;
import dev.lakeplan.manifestsort.PassRequest;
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
    name = "compact-manifests",
    description = "Merges a table's small manifests, or sorts them all.")
final class CompactManifestsCommand implements Callable<Integer> {
  private static final String ROW = "%-8s %10s %11s %8s %6s\n";

  record Parts(FormatTable table, ManifestCompactor compactor) {
    @Inject
    Parts {}
  }

  private final Session session;

  @Option(
      names = "--order",
      paramLabel = "ORDER",
      description = "Sort every manifest, this once: bucket-first, partition-first or column:NAME.")
  private @Nullable String order;

  @Option(names = "--force", description = "Sort every manifest, in the table's configured order.")
  private boolean force;

  @Option(
      names = "--max-rewrite-size",
      paramLabel = "SIZE",
      description = "Rewrite only about this much. Default: 256MiB, or all when forced")
  private @Nullable String maxRewriteSize;

  @Option(
      names = "--option",
      paramLabel = "KEY=VALUE",
      description = "A manifest-sort.* option, for this call. Repeatable.")
  private @Nullable List<String> options;

  @Option(names = "--dry-run", description = "Say what would be rewritten, and write nothing.")
  private boolean dryRun;

  @Mixin private final TableOptions table = new TableOptions();

  CompactManifestsCommand(Session session) {
    this.session = session;
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    PassRequest request = request();
    PassReport report =
        session.onTable(
            table,
            !dryRun,
            Parts.class,
            parts -> {
              try (ProgressLine progress = session.progress()) {
                return (dryRun ? Hold.NONE : parts.table().hold())
                    .during(
                        () -> parts.compactor().run(parts.table().manifests(), request, progress));
              }
            });
    report.warnings().forEach(session::warn);
    session.print(table.json ? ReportJson.line(report) : text(report));
    return ExitCode.OK;
  }

  private PassRequest request() {
    PassRequest request = new PassArguments(order, force, maxRewriteSize, null, dryRun).toRequest();
    for (String option : Objects.requireNonNullElse(options, List.<String>of())) {
      String[] parts = option.split("=", 2);
      request = request.withOption(parts[0], parts.length == 2 ? parts[1] : "");
    }
    return request;
  }

  private static String text(PassReport report) {
    String states =
        ROW.formatted("", "MANIFESTS", "SIZE", "SMALL", "RUNS")
            + row("before", report.before())
            + report.after().map(after -> row("after", after)).orElse("");
    if (report.rewrittenManifests() == 0) {
      return states + "\nNothing to rewrite in " + report.table() + "\n";
    }
    String verb =
        report.dryRun()
            ? (report.sorted() ? "Would sort" : "Would merge")
            : (report.sorted() ? "Sorted" : "Merged");
    return "%s\n%s %s (%s) of %s%s%s\n%s"
        .formatted(
            states,
            verb,
            Words.count(report.rewrittenManifests(), "manifest"),
            ByteSizes.format(report.rewrittenBytes()),
            report.table(),
            report.sorted() ? " in the order " + report.order() : "",
            report.snapshotId().isPresent()
                ? ", in snapshot " + report.snapshotId().getAsLong()
                : "",
            report.budgetReached() ? "The budget leaves more to do. Run it again to go on\n" : "");
  }

  private static String row(String label, PassReport.State state) {
    return ROW.formatted(
        label,
        Words.number(state.manifests()),
        ByteSizes.format(state.bytes()),
        Words.number(state.smallManifests()),
        Words.number(state.runs()));
  }
}
