package dev.lakeplan.distribution.cli;

import dev.lakeplan.batch.ByteSizes;
import dev.lakeplan.batch.internal.Shell;
import dev.lakeplan.batch.internal.Words;
import dev.lakeplan.manifestsort.Inspection;
import dev.lakeplan.manifestsort.PassReport;
import dev.lakeplan.shards.iceberg.ShardedFiles;
import dev.lakeplan.valueindex.IndexReport;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/**
 * An inspection for people.
 *
 * @param arguments what a suggested command needs to reach the same warehouse
 */
record InspectionText(
    Inspection inspection,
    List<ShardedFiles.CoreSetState> coreSets,
    List<IndexReport.Column> valueIndex,
    HealthText health,
    String arguments) {
  private static final int MAX_ROWS = 16;
  private static final int WIDTH = 40;

  @Override
  public String toString() {
    return summary()
        + health.snapshots()
        + inspection.axes().stream().map(InspectionText::picture).collect(Collectors.joining())
        + shards()
        + indexedColumns()
        + advice()
        + health.advice()
        + health.history();
  }

  private String summary() {
    Inspection.Files files = inspection.dataFiles();
    PassReport.State manifests = inspection.manifests();
    return """
        Table         %s
        Data files    %s, of %s in all. %s are small for a target of %s
        Delete files  %s
        Manifests     %s, of %s in all. %s are small
        Runs          %s, in the order %s
        """
        .formatted(
            inspection.table(),
            Words.number(files.count()),
            ByteSizes.format(files.bytes()),
            Words.number(files.small()),
            ByteSizes.format(files.targetBytes()),
            Words.number(inspection.deleteFiles()),
            Words.number(manifests.manifests()),
            ByteSizes.format(manifests.bytes()),
            Words.number(manifests.smallManifests()),
            Words.number(manifests.runs()),
            inspection.order());
  }

  /** A row for each manifest, or for some that are evenly spread. */
  private static String picture(Inspection.Axis axis) {
    int count = axis.extents().size();
    int rows = Math.min(MAX_ROWS, count);
    StringBuilder text =
        new StringBuilder(
            "\n%s, from %s to %s\n"
                .formatted(axis.field(), printable(axis.least()), printable(axis.most())));
    for (int row = 0; row < rows; row++) {
      int manifest = (int) ((long) row * (count - 1) / Math.max(1, rows - 1));
      Inspection.Extent extent = axis.extents().get(manifest);
      int from = Math.min(WIDTH - 1, (int) Math.round(extent.from() * WIDTH));
      int to = Math.max(from + 1, (int) Math.round(extent.to() * WIDTH));
      text.append(
          "%7d |%s%s%s|\n"
              .formatted(
                  manifest + 1, " ".repeat(from), "#".repeat(to - from), " ".repeat(WIDTH - to)));
    }
    return text
        + "A query for one %s opens %s of the data manifests.\n"
            .formatted(
                axis.kind().name().toLowerCase(Locale.ROOT), Words.percent(axis.shareOpened()));
  }

  /** Every core set that lacks a shard, and the first few of the others. */
  private String shards() {
    if (coreSets.isEmpty()) {
      return "";
    }
    long incomplete = coreSets.stream().filter(set -> !set.missingIds().isEmpty()).count();
    StringBuilder text =
        new StringBuilder(
            "\n%s, %s\n"
                .formatted(
                    Words.count(coreSets.size(), "core set"),
                    incomplete == 0
                        ? "all complete"
                        : "of which " + Words.number(incomplete) + " incomplete"));
    coreSets.stream()
        .sorted(Comparator.comparing(set -> set.missingIds().isEmpty()))
        .limit(Math.max(MAX_ROWS, incomplete))
        .forEach(
            set ->
                text.append(
                    "  load %s  %s  %s%s\n"
                        .formatted(
                            set.load(),
                            set.partition(),
                            Words.count(set.numCorePartitions(), "shard"),
                            set.missingIds().isEmpty() ? "" : ", missing " + set.missingIds())));
    return text + (coreSets.size() > Math.max(MAX_ROWS, incomplete) ? "  ...\n" : "");
  }

  private String indexedColumns() {
    if (valueIndex.isEmpty()) {
      return "";
    }
    String coverage = "\nValue index\n" + IndexCommand.coverage(valueIndex);
    return valueIndex.stream().allMatch(column -> column.coveredFiles() == column.files())
        ? coverage
        : "%s\nTo index the other files:\n  lakeplan index %s%s\n"
            .formatted(coverage, Shell.quoted(inspection.table()), arguments);
  }

  static String printable(String value) {
    return value.replaceAll("\\p{Cc}", "?");
  }

  private String advice() {
    if (inspection.advice().isEmpty()) {
      return "\nThe manifests are tidy.\n";
    }
    return inspection.advice().stream()
        .map(
            advice ->
                "\n%s:\n  lakeplan compact-manifests %s%s%s\n"
                    .formatted(
                        advice.reason(),
                        Shell.quoted(inspection.table()),
                        advice.order().map(" --order "::concat).orElse(""),
                        arguments))
        .collect(Collectors.joining());
  }
}
