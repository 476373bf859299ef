package dev.lakeplan.benchmarks.spark;

import org.apache.spark.sql.SparkSession;

/** Runs SQL on a Lakeplan warehouse, in local mode with all cores and default settings. */
public final class SparkStatements {
  private static final String CATALOG = "spark.sql.catalog.lakeplan";

  private SparkStatements() {}

  /** Takes the warehouse's folder and the statements. Prints the nanoseconds that the last took. */
  public static void main(String[] arguments) {
    try (SparkSession spark =
        SparkSession.builder()
            .master("local[*]")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.ui.enabled", false)
            .config("spark.sql.session.timeZone", "UTC")
            .config(
                "spark.sql.extensions",
                "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions")
            .config(CATALOG, "org.apache.iceberg.spark.SparkCatalog")
            .config(CATALOG + ".type", "jdbc")
            .config(CATALOG + ".uri", "jdbc:sqlite:" + arguments[0] + "/.lakeplan/catalog.db")
            .config(CATALOG + ".jdbc.schema-version", "V1")
            .config(CATALOG + ".warehouse", arguments[0])
            .getOrCreate()) {
      // A first job loads the scheduler and the code generator, which is start-up and not timed.
      spark.sql("SELECT id % 7, count(*) FROM range(100000) GROUP BY 1").collectAsList();
      long nanos = 0;
      for (int i = 1; i < arguments.length; i++) {
        long start = System.nanoTime();
        spark.sql(arguments[i]).collectAsList();
        nanos = System.nanoTime() - start;
      }
      System.out.println(nanos);
    }
  }
}
