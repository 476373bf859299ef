package dev.lakeplan.distribution.cli;

import dev.lakeplan.batch.ByteSizes;
import dev.lakeplan.batch.internal.Words;
import dev.lakeplan.upkeep.Advice;
import dev.lakeplan.upkeep.QueryReport;
import dev.lakeplan.upkeep.QueryShape;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * Queries and their advice, for people.
 *
 * @param arguments what a suggested command needs to reach the same warehouse
 */
record QueriesText(String arguments) {

  private static final int MAX_SHAPES = 20;

  String of(QueryReport report) {
    String name = InspectionText.printable(report.table());
    if (report.shapes().isEmpty()) {
      return "No scans of %s are recorded. The server and the catalog jar record those of engines\n"
          .formatted(name);
    }
    int hidden = report.shapes().size() - MAX_SHAPES;
    return "%s has %s (%s), and %s\n"
            .formatted(
                name,
                Words.count(report.files(), "file"),
                ByteSizes.format(report.bytes()),
                Words.count(
                    report.shapes().stream().mapToLong(QueryShape::scans).sum(), "recorded scan"))
        + report.shapes().stream().limit(MAX_SHAPES).map(this::shape).collect(Collectors.joining())
        + (hidden > 0
            ? "\nWith --json, " + Words.count(hidden, "cheaper shape") + " would follow.\n"
            : "")
        + (report.advice().isEmpty()
            ? "\nNo change would help these queries as a whole.\n"
            : advice(report.advice()));
  }

  private String shape(QueryShape shape) {
    List<String> lines = new ArrayList<>();
    lines.add(shape.filter());
    lines.add(
        "  Scans    %s, by %s. Planning took %.1f ms on average"
            .formatted(
                Words.number(shape.scans()),
                String.join(", ", shape.callers().keySet()),
                shape.planningMicros() / 1e3 / Math.max(1, shape.scans())));
    lines.add(
        "  Planned  %s of %s, and lately %s a scan"
            .formatted(
                ByteSizes.format(shape.bytesPlanned()),
                ByteSizes.format(shape.bytesConsidered()),
                reads(shape.recent())));
    lines.add("  Why      " + shape.cause());
    shape.advice().forEach(advice -> lines.add("  Cure     " + advice.command() + arguments));
    if (shape.advice().isEmpty()) {
      lines.add("  Cure     Nothing would help");
    } else {
      QueryShape.Reads expected = shape.expected();
      lines.add(
          "  Gain     %s, for %s"
              .formatted(
                  expected == null ? "Quicker planning" : "About " + reads(expected) + " a scan",
                  shape.advice().stream()
                      .map(QueriesText::cost)
                      .collect(Collectors.joining(" and "))));
    }
    return lines.stream()
        .map(InspectionText::printable)
        .collect(Collectors.joining("\n", "\n", "\n"));
  }

  private static String reads(QueryShape.Reads reads) {
    return "%s (%s)"
        .formatted(Words.count(Math.round(reads.files()), "file"), ByteSizes.format(reads.bytes()));
  }

  private static String cost(Advice advice) {
    return (advice.cure() == Advice.Cure.INDEX ? "reading " : "rewriting ")
        + ByteSizes.format(advice.costBytes());
  }

  /** The advice for a whole table, which is nothing if there is none. */
  String advice(List<Advice> advice) {
    return advice.stream()
        .map(
            each ->
                "\n%s. That saves %s in all, for %s:\n  %s\n"
                    .formatted(
                        InspectionText.printable(each.reason()),
                        each.savedBytes() > 0
                            ? ByteSizes.format(each.savedBytes())
                            : "opening " + Words.count(each.savedFiles(), "file"),
                        cost(each),
                        InspectionText.printable(each.command() + arguments)))
        .collect(Collectors.joining());
  }
}
