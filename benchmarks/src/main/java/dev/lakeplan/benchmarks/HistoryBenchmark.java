package dev.lakeplan.benchmarks;

import dev.lakeplan.testing.AwkwardTables;
import java.util.List;
import java.util.OptionalLong;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.InputFile;

/** Plans a small table whose history grows ever longer. */
final class HistoryBenchmark {
  private HistoryBenchmark() {}

  static void run(Bench bench) {
    Report.start(
        "Long histories, with -Xmx" + LoadBenchmark.HEAP,
        "Snapshots",
        "Metadata",
        "Iceberg parses it in",
        "First plan after a change",
        "Unchanged",
        "Beside the shortest");
    try (ChildProcess server = bench.lakeplan(LoadBenchmark.HEAP)) {
      Samples shortest = null;
      for (int snapshots : List.of(1_000, 7_000, 100_000)) {
        SyntheticTable table = withHistory(bench, snapshots);
        Planner planner = new HttpPlanner(server.url(), table.name());
        Samples unchanged =
            bench
                .warm(planner, table, Query.ONE_FILE)
                .agreeingWith(bench.warm(new IcebergPlanner(table.load()), table, Query.ONE_FILE));
        shortest = shortest == null ? unchanged : shortest;
        InputFile file =
            bench.warehouse().io().newInputFile(TableUtil.metadataFileLocation(table.load()));
        Samples parsing = Samples.take(bench.rounds(), round -> parse(file));
        Samples changed =
            Samples.take(
                bench.rounds(),
                round -> {
                  table.load().updateProperties().set("round", "" + round).commit();
                  return planner.timed(Query.ONE_FILE.draw(table.shape(), round));
                });
        Report.row(
            Report.count(snapshots),
            Report.megabytes(OptionalLong.of(file.getLength())),
            Report.time(parsing),
            Report.time(changed.agreeingWith(unchanged)),
            Report.time(unchanged),
            Report.ratio(unchanged, shortest));
      }
    }
  }

  private static Timed parse(InputFile file) {
    long start = System.nanoTime();
    TableMetadataParser.read(file);
    return new Timed(System.nanoTime() - start, Answer.EMPTY);
  }

  static SyntheticTable withHistory(Bench bench, int snapshots) {
    SyntheticTable young = bench.table(Shape.THOUSAND);
    TableIdentifier name = bench.newName("history_" + snapshots);
    bench
        .warehouse()
        .tables()
        .registerTable(name, AwkwardTables.withHistory(young.load(), snapshots))
        .updateProperties()
        .set(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "false")
        .commit();
    return new SyntheticTable(bench.warehouse(), name, young.shape());
  }
}
