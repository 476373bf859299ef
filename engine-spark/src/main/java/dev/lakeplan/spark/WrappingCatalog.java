package dev.lakeplan.spark;

import dev.lakeplan.catalog.internal.sql.CatalogOptions;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.spark.Spark3Util;
import org.apache.iceberg.spark.SparkCatalog;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** Iceberg's catalog for Spark, with Lakeplan's inside. */
abstract class WrappingCatalog extends SparkCatalog {
  @Override
  protected Catalog buildIcebergCatalog(String name, CaseInsensitiveStringMap options) {
    return super.buildIcebergCatalog(
        name,
        new CaseInsensitiveStringMap(
            CatalogOptions.withOurCatalog(
                options.asCaseSensitiveMap(), CatalogUtil.ICEBERG_CATALOG_TYPE)));
  }

  /** Finds the table that a procedure's argument names, as Iceberg's own procedures do. */
  Table tableNamed(@Nullable String text) {
    if (text == null || text.isBlank()) {
      throw new IllegalArgumentException("The argument table must name a table, such as 'db.t'");
    }
    Spark3Util.CatalogAndIdentifier found =
        Spark3Util.catalogAndIdentifier("the argument table", SparkSession.active(), text, this);
    if (!found.catalog().equals(this)) {
      throw new IllegalArgumentException(
          "%s is a table of the catalog %s, and the procedure was called in %s"
              .formatted(text, found.catalog().name(), name()));
    }
    return icebergCatalog().loadTable(buildIdentifier(found.identifier()));
  }
}
