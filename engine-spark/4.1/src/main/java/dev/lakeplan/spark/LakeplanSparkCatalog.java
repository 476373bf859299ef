package dev.lakeplan.spark;

import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.procedures.BoundProcedure;
import org.apache.spark.sql.connector.catalog.procedures.ProcedureParameter;
import org.apache.spark.sql.connector.catalog.procedures.UnboundProcedure;
import org.apache.spark.sql.connector.read.LocalScan;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Iceberg's {@code SparkCatalog} for Spark 4.1, with Lakeplan's catalog inside and Lakeplan's
 * procedures beside Iceberg's. It needs the catalog jar, and is as thread-safe as its superclass.
 *
 * <pre>
 * spark.sql.catalog.lake=dev.lakeplan.spark.LakeplanSparkCatalog
 * spark.sql.catalog.lake.lakeplan.delegate=rest
 * </pre>
 */
public final class LakeplanSparkCatalog extends WrappingCatalog {
  /** Creates a catalog, which Spark then initializes. */
  public LakeplanSparkCatalog() {}

  @Override
  public UnboundProcedure loadProcedure(Identifier name) {
    Optional<SparkProcedure> ours = SparkProcedure.named(name);
    return ours.isPresent() ? new Bound(ours.get(), this) : super.loadProcedure(name);
  }

  @Override
  public Identifier[] listProcedures(String[] namespace) {
    return Stream.concat(
            Stream.of(super.listProcedures(namespace)),
            SparkProcedure.in(namespace).map(each -> Identifier.of(namespace, each.sqlName)))
        .toArray(Identifier[]::new);
  }

  private record Bound(SparkProcedure procedure, WrappingCatalog catalog)
      implements UnboundProcedure, BoundProcedure {
    @Override
    public String name() {
      return procedure.sqlName;
    }

    @Override
    public String description() {
      return procedure.description;
    }

    @Override
    public BoundProcedure bind(StructType arguments) {
      return this;
    }

    @Override
    public ProcedureParameter[] parameters() {
      return Stream.of(procedure.parameters().fields())
          .map(Bound::parameter)
          .toArray(ProcedureParameter[]::new);
    }

    private static ProcedureParameter parameter(StructField field) {
      ProcedureParameter.Builder parameter = ProcedureParameter.in(field.name(), field.dataType());
      return (field.nullable() ? parameter.defaultValue("NULL") : parameter).build();
    }

    @Override
    public boolean isDeterministic() {
      return false;
    }

    @Override
    public Iterator<Scan> call(InternalRow arguments) {
      return List.<Scan>of(new Result(procedure.columns(), procedure.call(catalog, arguments)))
          .iterator();
    }
  }

  @SuppressWarnings("ArrayRecordComponent") // Spark asks for an array.
  private record Result(StructType readSchema, InternalRow[] rows) implements LocalScan {}
}
