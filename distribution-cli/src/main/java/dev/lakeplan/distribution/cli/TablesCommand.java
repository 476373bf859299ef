package dev.lakeplan.distribution.cli;

import com.google.inject.Inject;
import dev.lakeplan.batch.ByteSizes;
import dev.lakeplan.batch.internal.Words;
import dev.lakeplan.distribution.assembly.internal.TableFinder;
import dev.lakeplan.distribution.rest.ReportJson;
import dev.lakeplan.distribution.upkeep.internal.Toolkits;
import dev.lakeplan.upkeep.TableHealth;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "tables",
    description = "Lists tables with their health and what each needs, worst first.")
final class TablesCommand implements Callable<Integer> {
  private static final List<String> HEADER =
      List.of(
          "TABLE",
          "FILES",
          "SIZE",
          "SMALL",
          "DELETES",
          "MANIFESTS",
          "SNAPSHOTS",
          "HISTORY",
          "RECLAIMABLE",
          "NEEDS");

  record Parts(TableFinder finder, Toolkits toolkits) {
    @Inject
    Parts {}
  }

  private final Session session;

  @Parameters(
      paramLabel = "PATTERN",
      description = "Names such as 'sales.*', or a folder of tables such as ./paimon. Default: all")
  private @Nullable List<String> patterns;

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Option(names = "--dry-run", description = "Changes nothing, as without it.")
  @SuppressWarnings("UnusedVariable") // Scripts may pass it to all commands of upkeep.
  private boolean dryRun;

  TablesCommand(Session session) {
    this.session = session;
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    List<TableHealth> tables =
        session.onTables(
            Objects.requireNonNullElse(patterns, List.of("*")),
            Parts.class,
            wanted ->
                parts -> {
                  List<TableFinder.Found> found =
                      parts
                          .finder()
                          .findAll(wanted, false, patterns == null ? message -> {} : session::warn);
                  try (ProgressLine progress = session.progress()) {
                    return parts.toolkits().healthOf(found, progress);
                  }
                });
    for (TableHealth table : tables) {
      Stream.concat(Stream.ofNullable(table.error()), table.warnings().stream())
          .forEach(message -> session.warn(table.table() + ": " + message));
    }
    session.print(json ? ReportJson.line(Map.of("tables", tables)) : text(tables));
    return ExitCode.OK;
  }

  private String text(List<TableHealth> tables) {
    if (tables.isEmpty()) {
      return "No tables\n";
    }
    List<List<String>> rows =
        Stream.concat(Stream.of(HEADER), tables.stream().map(TablesCommand::row)).toList();
    int[] widths =
        IntStream.range(0, HEADER.size())
            .map(i -> rows.stream().mapToInt(row -> row.get(i).length()).max().orElseThrow())
            .toArray();
    StringBuilder text = new StringBuilder();
    for (List<String> row : rows) {
      text.append(row.get(0)).append(" ".repeat(widths[0] - row.get(0).length()));
      for (int i = 1; i < row.size() - 1; i++) {
        text.append(" ".repeat(2 + widths[i] - row.get(i).length())).append(row.get(i));
      }
      text.append("  ").append(row.get(row.size() - 1)).append('\n');
    }
    boolean anyOptional =
        tables.stream().flatMap(table -> table.needs().stream()).anyMatch(need -> !need.due());
    return text
        + (anyOptional
            ? "\nUpkeep leaves out the jobs in brackets: they are turned off, or gain little.\n"
            : "")
        + new QueriesText(session.flags().warehouseArguments())
            .advice(tables.stream().flatMap(table -> table.advice().stream()).toList());
  }

  private static List<String> row(TableHealth table) {
    String name = InspectionText.printable(table.table());
    if (table.error() != null) {
      return List.of(name, "-", "-", "-", "-", "-", "-", "-", "-", "cannot be read");
    }
    String needs =
        Stream.concat(
                table.needs().stream()
                    .map(need -> need.due() ? need.job().label() : "(" + need.job().label() + ")"),
                table.advice().stream().limit(1).map(advice -> "see below"))
            .collect(Collectors.joining(", "));
    return List.of(
        name,
        Words.number(table.files()),
        ByteSizes.format(table.bytes()),
        Words.number(table.smallFiles()),
        Words.number(table.deleteFiles()),
        Words.number(table.manifests()),
        Words.number(table.snapshots()),
        ByteSizes.format(table.historyBytes()),
        ByteSizes.format(table.reclaimableBytes()),
        needs.isEmpty() ? "nothing" : needs);
  }
}
