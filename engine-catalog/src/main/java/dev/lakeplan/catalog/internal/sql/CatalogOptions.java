package dev.lakeplan.catalog.internal.sql;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.CatalogProperties;

/** The options that a user gives to the catalog of an engine's jar. */
public final class CatalogOptions {
  private static final String OURS = "dev.lakeplan.catalog.LakeplanCatalog";

  private CatalogOptions() {}

  /**
   * The options with which Iceberg's catalog for the engine puts ours inside.
   *
   * @param typeKey the option that names a kind of Iceberg catalog in this engine
   */
  public static Map<String, String> withOurCatalog(Map<String, String> options, String typeKey) {
    Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    all.putAll(options);
    all.remove(CatalogProperties.CATALOG_IMPL, OURS);
    for (String key : List.of(typeKey, CatalogProperties.CATALOG_IMPL)) {
      if (all.containsKey(key)) {
        throw new IllegalArgumentException(
            "Remove the catalog property %s, and set lakeplan.delegate to %s"
                .formatted(key, all.get(key)));
      }
    }
    all.put(CatalogProperties.CATALOG_IMPL, OURS);
    return new HashMap<>(all);
  }
}
