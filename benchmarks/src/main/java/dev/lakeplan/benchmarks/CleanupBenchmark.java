package dev.lakeplan.benchmarks;

import dev.lakeplan.fileio.Location;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.expressions.Expressions;

/** Expires and cleans a table of a million files, all of which exist, though they are empty. */
final class CleanupBenchmark {
  private static final Shape SHAPE = new Shape("cleanup", 500, 1, 2_000, 20, 0);
  private static final FileTime OLD = FileTime.from(Instant.parse("2020-01-01T00:00:00Z"));

  /** One day in so many is deleted by the last commit, and one file in so many has an orphan. */
  private static final int DELETED_DAYS = 5;

  private static final int ORPHANS = 20;

  private final Bench bench;
  private final SyntheticTable table;
  private final Path metadata;
  private final Path saved;

  private CleanupBenchmark(Bench bench) {
    this.bench = bench;
    this.table = bench.table(SHAPE);
    this.metadata = Path.of(Location.of(table.load().location()).path(), "metadata");
    this.saved = bench.folder().resolve(table.name() + ".saved");
  }

  static void run(Bench bench) {
    CleanupBenchmark suite = new CleanupBenchmark(bench);
    Uncheck.run(suite::saveOnce);
    String name = suite.table.name().toString();
    Report.start(
        "Deleting files of " + Report.count(suite.table.shape().files()),
        "Job",
        "Files deleted",
        "Lakeplan, -Xmx" + PlanningBenchmark.HEAP,
        "Spark",
        "Lakeplan is faster by");
    suite.compare(
        "Expiry",
        List.of("expire", name, "--older-than", "0s"),
        "CALL lakeplan.system.expire_snapshots(table => '%s', older_than => TIMESTAMP '2100-01-01', stream_results => true)"
            .formatted(name));
    suite.compare(
        "Clean-up",
        List.of("clean", name),
        "CALL lakeplan.system.remove_orphan_files(table => '%s', stream_results => true)"
            .formatted(name));
  }

  private void compare(String job, List<String> command, String procedure) {
    Samples ours =
        measure(() -> bench.timeCommand(PlanningBenchmark.HEAP, command.toArray(String[]::new)));
    Samples spark = measure(() -> bench.timeSpark(procedure));
    Report.row(
        job,
        Report.count(ours.files()),
        Report.time(ours),
        Report.time(spark),
        Report.ratio(spark, ours.agreeingWith(spark)));
  }

  /** The answer is the data files that have gone, so both must have deleted the same. */
  private Samples measure(LongSupplier job) {
    return Samples.take(
        bench.rounds(),
        round -> {
          Uncheck.run(this::restore);
          long nanos = job.getAsLong();
          return new Timed(
              nanos,
              dataFiles()
                  .filter(file -> !Files.exists(file))
                  .map(file -> Answer.of(file.toString(), List.of()))
                  .reduce(Answer.EMPTY, Answer::plus));
        });
  }

  private void saveOnce() throws IOException {
    if (!Files.isDirectory(saved)) {
      long end =
          (SyntheticFiles.FIRST_DAY + table.shape().days() / DELETED_DAYS)
              * SyntheticFiles.MICROS_PER_DAY;
      Table loaded = table.load();
      loaded.newDelete().deleteFromRowFilter(Expressions.lessThan("ts", end)).commit();
      Files.writeString(metadata.resolve("_current"), TableUtil.metadataFileLocation(loaded));
      link(metadata, saved);
    }
  }

  private void restore() throws IOException {
    bench.warehouse().tables().dropTable(table.name(), false);
    PathUtils.deleteDirectory(metadata);
    link(saved, metadata);
    bench
        .warehouse()
        .tables()
        .registerTable(table.name(), Files.readString(metadata.resolve("_current")));
    dataFiles()
        .filter(file -> !Files.exists(file))
        .forEach(
            file ->
                Uncheck.run(
                    () -> {
                      Files.createDirectories(file.getParent());
                      Files.setLastModifiedTime(Files.createFile(file), OLD);
                    }));
  }

  private static void link(Path from, Path to) throws IOException {
    Files.createDirectories(to);
    try (Stream<Path> files = Files.list(from)) {
      for (Path file : files.toList()) {
        Files.createLink(to.resolve(file.getFileName()), file);
      }
    }
  }

  /** All that the table ever had, and the orphans. */
  private Stream<Path> dataFiles() {
    SyntheticFiles files = new SyntheticFiles(table.load(), table.shape());
    return IntStream.range(0, table.shape().days())
        .parallel()
        .boxed()
        .flatMap(
            day -> {
              List<String> paths =
                  files.day(day).stream().map(file -> Location.of(file.location()).path()).toList();
              return Stream.concat(
                  paths.stream(),
                  paths.stream()
                      .limit(paths.size() / ORPHANS)
                      .map(path -> path.replace(".parquet", "-failed.parquet")));
            })
        .map(Path::of);
  }
}
