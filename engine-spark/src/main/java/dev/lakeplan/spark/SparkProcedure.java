package dev.lakeplan.spark;

import dev.lakeplan.catalog.internal.sql.CompactManifest;
import dev.lakeplan.catalog.internal.sql.ExplainScan;
import dev.lakeplan.catalog.internal.sql.IndexValues;
import dev.lakeplan.catalog.internal.sql.ProcedureNames;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.catalyst.CatalystTypeConverters;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Function1;

/** Each procedure's signature in Spark, and its call with Spark's values. */
enum SparkProcedure {
  COMPACT_MANIFEST(
      CompactManifest.NAME,
      "Merges a table's small manifests, or sorts them all.",
      "manifest_sort_order STRING, manifest_sort_max_rewrite_size STRING, force BOOLEAN, dry_run BOOLEAN",
      CompactManifest.COLUMNS),
  EXPLAIN_SCAN(
      ExplainScan.NAME,
      "Shows what each pruning stage removes from a scan.",
      "`filter` STRING",
      ExplainScan.COLUMNS),
  INDEX(
      IndexValues.NAME,
      "Indexes the values of columns, so that a look-up reads only the files that hold them.",
      "columns STRING, drop_columns STRING, dry_run BOOLEAN",
      IndexValues.COLUMNS);

  final String sqlName;
  final String description;
  private final String options;
  private final String columns;

  SparkProcedure(String sqlName, String description, String options, String columns) {
    this.sqlName = sqlName;
    this.description = description;
    this.options = options;
    this.columns = columns;
  }

  static Optional<SparkProcedure> named(Identifier name) {
    return in(name.namespace())
        .filter(each -> each.sqlName.equalsIgnoreCase(name.name()))
        .findAny();
  }

  static Stream<SparkProcedure> in(String[] namespace) {
    return Stream.of(values())
        .filter(each -> namespace.length == 1 && ProcedureNames.isNamespace(namespace[0]));
  }

  /** A parameter that is nullable may be left out. */
  StructType parameters() {
    return StructType.fromDDL("`table` STRING NOT NULL, " + options);
  }

  StructType columns() {
    return StructType.fromDDL(columns);
  }

  InternalRow[] call(WrappingCatalog catalog, InternalRow arguments) {
    Row given = (Row) CatalystTypeConverters.convertToScala(arguments, parameters());
    Table table = catalog.tableNamed(given.getAs(0));
    List<@Nullable Object[]> rows =
        switch (this) {
          case COMPACT_MANIFEST ->
              CompactManifest.call(
                  table, given.getAs(1), given.getAs(2), given.getAs(3), given.getAs(4));
          case EXPLAIN_SCAN ->
              ExplainScan.call(table, given.getAs(1), SQLConf.get().caseSensitiveAnalysis());
          case INDEX -> IndexValues.call(table, given.getAs(1), given.getAs(2), given.getAs(3));
        };
    Function1<Object, Object> toSpark = CatalystTypeConverters.createToCatalystConverter(columns());
    return rows.stream()
        .map(row -> (InternalRow) toSpark.apply(RowFactory.create(row)))
        .toArray(InternalRow[]::new);
  }
}
