package dev.lakeplan.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.iceberg.internal.catalog.Namespaces;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.ExpressionParser;

/** What the suites share: the warehouse with its tables, and the ways to start a contender. */
final class Bench implements AutoCloseable {
  record FirstPlans(Samples iceberg, Samples lakeplan) {}

  static final String JAVA = Path.of(System.getProperty("java.home"), "bin", "java").toString();

  private static final Duration INDEX_AT_REST = Duration.ofSeconds(1);

  private final Path launcher;
  private final Path folder;
  private final int rounds;
  private final int shrink;
  private final Warehouse warehouse;

  Bench(Path launcher, Path folder, int rounds, int shrink) {
    this.launcher = launcher;
    this.folder = folder;
    this.rounds = rounds;
    this.shrink = shrink;
    this.warehouse = Warehouse.open(warehouseFolder());
  }

  int rounds() {
    return rounds;
  }

  Warehouse warehouse() {
    return warehouse;
  }

  Path folder() {
    return folder;
  }

  Shape sized(Shape shape) {
    return shape.shrunkBy(shrink);
  }

  Duration shortened(Duration time) {
    return time.dividedBy(shrink);
  }

  Path warehouseFolder() {
    return folder.resolve("warehouse");
  }

  private Path indexFolder() {
    return folder.resolve("index");
  }

  /** The table of a shape, built if this is its first use. */
  SyntheticTable table(Shape shape) {
    return SyntheticTable.in(warehouse, sized(shape));
  }

  /** A name for a table that is not kept for the next run. Any earlier table of that name goes. */
  TableIdentifier newName(String name) {
    TableIdentifier table = TableIdentifier.of("scratch", name);
    Namespaces.ensure(warehouse.tables(), table.namespace());
    warehouse.tables().dropTable(table, false);
    return table;
  }

  Path launcher() {
    return launcher;
  }

  /** Starts Lakeplan through its launcher, with whatever index is on disk. */
  ChildProcess lakeplan(String heap) {
    return lakeplan(heap, "--warehouse", warehouseFolder().toString());
  }

  /** The same, on the warehouse that the options name. */
  ChildProcess lakeplan(String heap, String... options) {
    ProcessBuilder command =
        new ProcessBuilder(
            launcher.toString(), "serve", "--port", "0", "--cache-dir", indexFolder().toString());
    command.command().addAll(List.of(options));
    command.environment().merge("JAVA_OPTS", "-Xmx" + heap, (given, ours) -> given + " " + ours);
    return new ChildProcess(command);
  }

  /** Runs a table command to its end, and returns how long its whole process took. */
  long timeCommand(String heap, String... arguments) {
    ProcessBuilder command = new ProcessBuilder(launcher.toString());
    command.command().addAll(List.of(arguments));
    command.command().addAll(List.of("--warehouse", warehouseFolder().toString()));
    command.environment().merge("JAVA_OPTS", "-Xmx" + heap, (given, ours) -> given + " " + ours);
    long start = System.nanoTime();
    try (ChildProcess process = new ChildProcess(command)) {
      process.awaitSuccess();
    }
    return System.nanoTime() - start;
  }

  /** Runs a statement in DuckDB, and returns how long its whole process took. */
  long timeDuckDb(String statement) {
    long start = System.nanoTime();
    try (ChildProcess duck = peer(DuckDbStatement.class)) {
      duck.send(statement);
      duck.awaitSuccess();
    }
    return System.nanoTime() - start;
  }

  /** Starts Spark with Iceberg catalogs, given as their properties by their names. */
  SparkPeer spark(Map<String, Map<String, String>> catalogs) {
    return new SparkPeer(requireNonNull(launcher.getParent()), folder, catalogs);
  }

  /** Runs statements in a new Spark session, and returns how long the last one took. */
  long timeSpark(String... statements) {
    Map<String, String> catalog =
        Map.of(
            "type",
            "jdbc",
            "uri",
            "jdbc:sqlite:" + warehouseFolder().resolve(".lakeplan/catalog.db"),
            "jdbc.schema-version",
            "V1",
            "warehouse",
            warehouseFolder().toString());
    try (SparkPeer spark = spark(Map.of("lakeplan", catalog))) {
      long nanos = 0;
      for (String statement : statements) {
        nanos = spark.run(statement).nanos();
      }
      return nanos;
    }
  }

  /** Starts a main class of this module with the warehouse's folder and more arguments. */
  ChildProcess peer(Class<?> main, String... arguments) {
    return jvm("8g", main, arguments);
  }

  /** The same, with another heap. */
  ChildProcess jvm(String heap, Class<?> main, String... arguments) {
    List<String> command = new ArrayList<>();
    command.addAll(List.of(JAVA, "-Xmx" + heap, "-cp", System.getProperty("java.class.path")));
    command.addAll(List.of(main.getName(), warehouseFolder().toString()));
    command.addAll(List.of(arguments));
    return new ChildProcess(new ProcessBuilder(command));
  }

  /** A query in a new server each round, which has its index on disk or has none. */
  Samples firstPlan(SyntheticTable table, Query query, String heap, boolean indexed) {
    return Samples.take(
        rounds,
        round -> firstPlanOfLakeplan(table, query.draw(table.shape(), round), heap, indexed));
  }

  /**
   * The first plans of new processes. They take turns, so that a drifting machine slows both alike.
   */
  FirstPlans firstPlans(SyntheticTable table, Query query, String heap) {
    List<Timed> iceberg = new ArrayList<>();
    List<Timed> lakeplan = new ArrayList<>();
    for (int round = 0; round < rounds; round++) {
      Expression filter = query.draw(table.shape(), round);
      readIntoPageCache(table.manifestFiles());
      try (ChildProcess jvm =
          peer(FirstPlan.class, table.name().toString(), ExpressionParser.toJson(filter))) {
        iceberg.add(FirstPlan.parse(jvm.nextLine()));
      }
      lakeplan.add(firstPlanOfLakeplan(table, filter, heap, false));
    }
    return new FirstPlans(new Samples(iceberg), new Samples(lakeplan));
  }

  private Timed firstPlanOfLakeplan(
      SyntheticTable table, Expression filter, String heap, boolean indexed) {
    if (!indexed) {
      dropIndex();
    }
    List<Path> files = indexed ? indexFiles() : table.manifestFiles();
    try (ChildProcess server = lakeplan(heap)) {
      Planner planner = new HttpPlanner(server.url(), table.name());
      readIntoPageCache(files);
      return planner.timed(filter);
    }
  }

  /**
   * As {@link #warm}, after a query that indexes the whole table: a selective one indexes little.
   */
  Samples indexedAndWarm(Planner planner, SyntheticTable table, Query query) {
    planner.timed(Query.ONE_FILE.draw(table.shape(), Integer.MIN_VALUE));
    awaitWholeIndex();
    readIntoPageCache(indexFiles());
    return warm(planner, table, query);
  }

  /** Waits until the server has finished its drafts, and returns how long that took. */
  long awaitWholeIndex() {
    long start = System.nanoTime();
    long changed = start;
    for (long seen = 0; System.nanoTime() - changed < INDEX_AT_REST.toNanos(); ) {
      LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
      long modified = indexFolder().toFile().lastModified();
      changed = modified == seen ? changed : System.nanoTime();
      seen = modified;
    }
    return changed - start;
  }

  /** A query, repeated with new literals after a warm-up. */
  Samples warm(Planner planner, SyntheticTable table, Query query) {
    return Samples.takeWarm(rounds, round -> planner.timed(query.draw(table.shape(), round)));
  }

  /** Cold means a cold planner. The disk's speed is left out, for all contenders alike. */
  private static void readIntoPageCache(List<Path> files) {
    for (Path file : files) {
      try (InputStream in = Files.newInputStream(file)) {
        in.transferTo(OutputStream.nullOutputStream());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  void dropIndex() {
    indexFiles().forEach(file -> file.toFile().delete());
  }

  long indexBytes() {
    return indexFiles().stream().mapToLong(file -> file.toFile().length()).sum();
  }

  private List<Path> indexFiles() {
    try (Stream<Path> files = Files.list(Files.createDirectories(indexFolder()))) {
      return files.toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    warehouse.close();
  }
}
