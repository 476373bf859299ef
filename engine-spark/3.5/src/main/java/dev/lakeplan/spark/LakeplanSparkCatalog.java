package dev.lakeplan.spark;

import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.analysis.NoSuchProcedureException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.iceberg.catalog.Procedure;
import org.apache.spark.sql.connector.iceberg.catalog.ProcedureParameter;
import org.apache.spark.sql.types.StructType;

/**
 * Iceberg's {@code SparkCatalog} for Spark 3.5, with Lakeplan's catalog inside and Lakeplan's
 * procedures beside Iceberg's. It needs the catalog jar, and is as thread-safe as its superclass.
 *
 * <pre>
 * spark.sql.catalog.lake=dev.lakeplan.spark.LakeplanSparkCatalog
 * spark.sql.catalog.lake.lakeplan.delegate=rest
 * </pre>
 *
 * <p>The procedures also need {@link LakeplanExtensions}.
 */
public final class LakeplanSparkCatalog extends WrappingCatalog {
  /** Creates a catalog, which Spark then initializes. */
  public LakeplanSparkCatalog() {}

  @Override
  public Procedure loadProcedure(Identifier name) throws NoSuchProcedureException {
    Optional<SparkProcedure> ours = SparkProcedure.named(name);
    return ours.isPresent() ? new Bound(ours.get(), this) : super.loadProcedure(name);
  }

  private record Bound(SparkProcedure procedure, WrappingCatalog catalog) implements Procedure {
    @Override
    public ProcedureParameter[] parameters() {
      return Stream.of(procedure.parameters().fields())
          .map(
              each ->
                  each.nullable()
                      ? ProcedureParameter.optional(each.name(), each.dataType())
                      : ProcedureParameter.required(each.name(), each.dataType()))
          .toArray(ProcedureParameter[]::new);
    }

    @Override
    public StructType outputType() {
      return procedure.columns();
    }

    @Override
    public InternalRow[] call(InternalRow arguments) {
      return procedure.call(catalog, arguments);
    }

    @Override
    public String description() {
      return procedure.description;
    }
  }
}
