package dev.lakeplan.flink.internal;

import dev.lakeplan.catalog.internal.sql.CatalogOptions;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.catalog.Catalog;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.flink.FlinkCatalog;
import org.apache.iceberg.flink.FlinkCatalogFactory;

/** Makes a catalog of the type {@code lakeplan}: Iceberg's, with ours inside and our procedures. */
public final class LakeplanCatalogFactory extends FlinkCatalogFactory {
  @Override
  public String factoryIdentifier() {
    return "lakeplan";
  }

  @Override
  protected Catalog createCatalog(String name, Map<String, String> options, Configuration hadoop) {
    FlinkCatalog catalog =
        (FlinkCatalog)
            super.createCatalog(
                name, CatalogOptions.withOurCatalog(options, ICEBERG_CATALOG_TYPE), hadoop);
    List<String> base =
        options.containsKey(BASE_NAMESPACE)
            ? List.of(options.get(BASE_NAMESPACE).split("\\."))
            : List.of();
    return WithProcedures.of(catalog, new Tables(name, catalog.catalog(), base));
  }
}
