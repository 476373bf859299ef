package dev.lakeplan.flink.internal;

import dev.lakeplan.catalog.internal.sql.CompactManifest;
import dev.lakeplan.catalog.internal.sql.ExplainScan;
import dev.lakeplan.catalog.internal.sql.IndexValues;
import dev.lakeplan.catalog.internal.sql.ProcedureNames;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.ProcedureNotExistException;
import org.apache.flink.table.procedures.Procedure;
import org.apache.iceberg.flink.FlinkCatalog;
import org.jspecify.annotations.Nullable;

/**
 * Adds our procedures to a catalog. It is a proxy and no subclass, because the constructor of
 * Iceberg's {@code FlinkCatalog} differs between the versions that the jar runs with.
 */
record WithProcedures(FlinkCatalog catalog, Map<String, Procedure> procedures)
    implements InvocationHandler {
  static Catalog of(FlinkCatalog catalog, Tables tables) {
    Map<String, Procedure> procedures =
        Map.of(
            CompactManifest.NAME, new CompactManifestProcedure(tables),
            ExplainScan.NAME, new ExplainScanProcedure(tables),
            IndexValues.NAME, new IndexProcedure(tables));
    return (Catalog)
        Proxy.newProxyInstance(
            Catalog.class.getClassLoader(),
            new Class<?>[] {Catalog.class},
            new WithProcedures(catalog, procedures));
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    return switch (method.getName()) {
      case "getProcedure" -> procedure((ObjectPath) arguments[0]);
      case "listProcedures" -> list((String) arguments[0]);
      case "equals" -> proxy == arguments[0];
      default -> forward(method, arguments);
    };
  }

  private Procedure procedure(ObjectPath path) throws ProcedureNotExistException {
    Procedure found = procedures.get(path.getObjectName().toLowerCase(Locale.ROOT));
    if (found == null || !ProcedureNames.isNamespace(path.getDatabaseName())) {
      throw new ProcedureNotExistException(catalog.getName(), path);
    }
    return found;
  }

  private List<String> list(String database) {
    return ProcedureNames.isNamespace(database)
        ? procedures.keySet().stream().sorted().toList()
        : List.of();
  }

  private @Nullable Object forward(Method method, Object[] arguments) throws Throwable {
    try {
      return method.invoke(catalog, arguments);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }
}
