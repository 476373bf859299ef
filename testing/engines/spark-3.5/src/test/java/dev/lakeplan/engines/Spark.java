package dev.lakeplan.engines;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeplan.testing.Planning;
import dev.lakeplan.testing.Program;
import dev.lakeplan.testing.ServerProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.IcebergBuild;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.spark.source.HasIcebergCatalog;
import org.apache.spark.sql.SparkSession;

/**
 * A server, and a Spark session with a catalog for each {@link Planning}, which all tests share. In
 * statements, {@code $t} stands for the table and {@code $catalog} for its catalog.
 */
final class Spark {
  static final boolean IS_SPARK_3 = System.getProperty("binding.jar").endsWith("3.5.jar");
  static final Spark SHARED = new Spark();

  final Path folder;
  final Program program;
  final ServerProcess server;
  final SparkSession session;
  private final AtomicInteger tables = new AtomicInteger();

  private Spark() {
    assertThat(IcebergBuild.version()).isEqualTo(System.getProperty("iceberg.expected"));
    try {
      folder = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "spark");
      program = Program.built().on(folder.resolve("warehouse"));
      server = program.serve();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    SparkSession.Builder builder =
        SparkSession.builder()
            .master("local[2]")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.driver.bindAddress", "127.0.0.1")
            .config("spark.ui.enabled", false)
            .config("spark.sql.warehouse.dir", folder.resolve("spark").toString())
            .config("spark.sql.shuffle.partitions", 2)
            .config("spark.sql.extensions", extensions());
    // Clusters use either serializer, so the runs on the two versions of Iceberg have one each.
    if (!IcebergBuild.version().startsWith("1.11")) {
      builder.config("spark.serializer", "org.apache.spark.serializer.KryoSerializer");
    }
    session = builder.getOrCreate();
    for (Planning planning : Planning.values()) {
      addCatalog(planning.catalog(), planning.properties(server.uri(), folder.resolve("index")));
    }
    sql(Planning.STOCK, "", "CREATE NAMESPACE $catalog.db");
  }

  /**
   * Ours are for Spark 3.5 alone, in either order. The runs on two versions of Iceberg have one
   * each.
   */
  private static String extensions() {
    String icebergs = "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions";
    String ours = "dev.lakeplan.spark.LakeplanExtensions";
    if (!IS_SPARK_3) {
      return icebergs;
    }
    return IcebergBuild.version().startsWith("1.11")
        ? ours + "," + icebergs
        : icebergs + "," + ours;
  }

  void addCatalog(String name, Map<String, String> properties) {
    String prefix = "spark.sql.catalog." + name;
    session.conf().set(prefix, "org.apache.iceberg.spark.SparkCatalog");
    properties.forEach((key, value) -> session.conf().set(prefix + "." + key, value));
  }

  /** Runs a statement, and returns its rows in order, with commas between their values. */
  List<String> sql(String catalog, String table, String statement) {
    String text =
        statement
            .replace("$t", "$catalog.$name")
            .replace("$name", "db." + table)
            .replace("$catalog", catalog);
    return session.sql(text).collectAsList().stream()
        .map(row -> row.mkString(","))
        .sorted()
        .toList();
  }

  List<String> sql(Planning planning, String table, String statement) {
    return sql(planning.catalog(), table, statement);
  }

  /** Runs a statement that scans, and fails unless the expected planner planned it. */
  List<String> scan(Planning planning, String table, String statement) {
    return planning.proves(() -> sql(planning, table, statement));
  }

  String newName() {
    return "t" + tables.incrementAndGet();
  }

  /** Runs statements, the first of which creates the table, with stock planning. */
  String create(String... statements) {
    String table = newName();
    change(table, statements);
    return table;
  }

  /** Runs statements as another process would, unseen by the handles of the other catalogs. */
  void change(String table, String... statements) {
    for (String statement : statements) {
      sql(Planning.STOCK, table, statement);
    }
  }

  /** The handle that a catalog of Spark has. That of the stock catalog is always new. */
  Table load(Planning planning, String table) {
    Object catalog = session.sessionState().catalogManager().catalog(planning.catalog());
    return ((HasIcebergCatalog) catalog)
        .icebergCatalog()
        .loadTable(TableIdentifier.of("db", table));
  }

  /** Fails unless each planner of ours gives the rows that stock planning gives, and some. */
  void compare(String table, String query) {
    List<String> expected = sql(Planning.STOCK, table, query);
    assertThat(expected).as(query).isNotEmpty();
    for (Planning planning : Planning.byLakeplan()) {
      assertThat(scan(planning, table, query)).as("%s: %s", planning, query).isEqualTo(expected);
    }
  }
}
