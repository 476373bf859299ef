package dev.lakeplan.catalog.internal.sql;

/** Where a catalog's procedures are found. */
public final class ProcedureNames {
  private ProcedureNames() {}

  /** Iceberg's users write {@code system}, and Paimon's write {@code sys}. */
  public static boolean isNamespace(String name) {
    return name.equalsIgnoreCase("system") || name.equalsIgnoreCase("sys");
  }
}
