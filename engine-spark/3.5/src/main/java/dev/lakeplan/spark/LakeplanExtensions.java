package dev.lakeplan.spark;

import org.apache.spark.sql.SparkSessionExtensions;
import scala.Function1;
import scala.runtime.BoxedUnit;

/**
 * Lets Spark 3.5 parse a {@code CALL} of Lakeplan's procedures. Name it in {@code
 * spark.sql.extensions}, before or after Iceberg's extensions, which run the call.
 */
public final class LakeplanExtensions implements Function1<SparkSessionExtensions, BoxedUnit> {
  /** Creates the extensions, which Spark then applies. */
  public LakeplanExtensions() {}

  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    extensions.injectParser(CallParser::new);
    return BoxedUnit.UNIT;
  }
}
