package dev.lakeplan.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.lakeplan.fileio.s3.S3Store;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.aws.s3.S3FileIO;

/** As {@link FirstPlan}, through Iceberg's own S3 client. Making that client is not timed. */
public final class FirstPlanOnS3 {
  private FirstPlanOnS3() {}

  /** Takes a folder that it ignores, the endpoint, the metadata file and the filter's JSON. */
  public static void main(String[] arguments) {
    Map<String, String> settings = new HashMap<>(S3Store.settings(URI.create(arguments[1])));
    settings.put("client.region", "us-east-1");
    try (S3FileIO io = new S3FileIO()) {
      io.initialize(settings);
      requireNonNull(io.client());
      FirstPlan.print(
          () -> new BaseTable(new StaticTableOperations(arguments[2], io), "bench"), arguments[3]);
    }
  }
}
