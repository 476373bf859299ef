package dev.lakeplan.planner.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakeplan.planner.Client;
import dev.lakeplan.planner.InvalidScanException;
import dev.lakeplan.planner.ScanPlan;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Literals that Iceberg's own conversion gets wrong or refuses, seen through the residual. */
class LiteralTest extends PlannerTestBase {
  @BeforeEach
  void tableOfEveryType() {
    List<Types.NestedField> fields = new ArrayList<>();
    for (String column :
        List.of(
            "i:int",
            "f:float",
            "d:double",
            "m:decimal(9,2)",
            "day:date",
            "ts:timestamp",
            "tz:timestamptz",
            "ns:timestamp_ns",
            "b:binary")) {
      fields.add(
          Types.NestedField.optional(
              fields.size() + 1,
              column.split(":")[0],
              Types.fromPrimitiveString(column.split(":")[1])));
    }
    use(new Fixture(folder, 3, new Schema(fields), PartitionSpec.unpartitioned()));
    table
        .newAppend()
        .appendFile(
            DataFiles.builder(table.spec())
                .withPath("/f.parquet")
                .withFileSizeInBytes(1)
                .withRecordCount(1)
                .build())
        .commit();
  }

  private static String residual(ScanPlan plan) throws IOException {
    JsonNode tasks = Fixture.json(plan).get("file-scan-tasks");
    JsonNode residual = tasks.path(0).path("residual-filter");
    return tasks.isEmpty()
        ? "false"
        : residual.isBoolean()
            ? residual.asText()
            : residual.get("type").asText() + " " + residual.get("value").asText();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          i < 2.5                          | lt-eq 2
          i > -2.5                         | gt-eq -2
          i = 2.5                          | false
          i < 3000000000                   | true
          i in (2.5, 7, 3000000000)        | eq 7
          m = 1.5                          | eq 1.50
          m > 1.005                        | gt-eq 1.01
          m != 1.005                       | true
          f = 3.4028235e38                 | eq 3.4028234663852886E38
          f > 1e39                         | gt-eq Infinity
          d > '3.5'                        | gt 3.5
          f < '-25E-2'                     | lt -0.25
          d < 'Infinity'                   | lt Infinity
          ts >= '2024-01-02'               | gt-eq 2024-01-02T00:00:00
          tz < '2024-01-02 10:30'          | lt 2024-01-02T10:30:00+00:00
          tz < '2024-01-02T10:30:00+02:00' | lt 2024-01-02T08:30:00+00:00
          ns = '2024-01-02T00:00:00.000000001' | eq 2024-01-02T00:00:00.000000001
          b = x'cafe'                      | eq CAFE
          """)
  void aLiteralIsFittedToItsColumn(String filter, String expected) throws IOException {
    assertThat(residual(plan(filter))).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          day = '02/01/2024'               | write it as in 2024-01-02
          ts = '2024-02-30'                | write it as in 2024-01-02
          ts = '2024-01-02T00:00:00+02:00' | no time zone
          ns = '2300-01-01'                | out of range
          day = 1704153600000000           | out of range
          d = '3.5f'                       | no number
          b = 'xyz'                        | hexadecimal
          i like '1%'                      | no string
          """)
  void aLiteralThatFitsNoValueSaysWhy(String filter, String cause) {
    assertThatThrownBy(() -> plan(filter))
        .isInstanceOf(InvalidScanException.class)
        .hasMessageContaining(cause);
  }

  @Test
  void otherClientsKeepTheFilesThatTheirOwnOrderWouldMatch() {
    Schema schema =
        new Schema(
            Types.NestedField.optional(1, "d", Types.DoubleType.get()),
            Types.NestedField.optional(2, "u", Types.UUIDType.get()));
    use(new Fixture(folder, 2, schema, PartitionSpec.unpartitioned()));
    Map<Integer, ByteBuffer> bounds =
        Map.of(
            1,
            Conversions.toByteBuffer(Types.DoubleType.get(), -0.0),
            2,
            Conversions.toByteBuffer(Types.UUIDType.get(), new UUID(-1, 0)));
    Metrics metrics = new Metrics(1L, null, null, null, null, bounds, bounds);
    table
        .newAppend()
        .appendFile(
            DataFiles.builder(table.spec())
                .withPath("/f.parquet")
                .withFileSizeInBytes(1)
                .withMetrics(metrics)
                .build())
        .commit();
    for (String filter :
        List.of(
            "'eq','term':'d','value':0.0",
            "'gt-eq','term':'d','value':0",
            "'gt','term':'u','value':'" + new UUID(1, 0) + "'")) {
      assertThat(post(Client.REST, "{'filter':{'type':" + filter + "}}").tasks())
          .as(filter)
          .hasSize(1);
      assertThat(post(Client.JAVA, "{'filter':{'type':" + filter + "}}").tasks())
          .as(filter)
          .isEmpty();
    }
    assertThat(post(Client.REST, "{'filter':{'type':'gt','term':'d','value':0.0}}").tasks())
        .isEmpty();
  }

  @Test
  void aHugeDecimalIsNeverExpanded() throws IOException {
    assertThat(residual(plan("m < '1e999' and m > '-1e999'"))).isEqualTo("true");
    assertThatThrownBy(() -> plan("m = '" + "9".repeat(1_000_000) + "'"))
        .hasMessageContaining("more than 100 characters");
  }

  @Test
  void aNumberForNanosecondsIsTakenOnlyWhereItCanMeanNothingElse() throws IOException {
    assertThat(
            residual(
                post(
                    Client.REST,
                    "{'filter':{'type':'gt','term':'ns','value':1704153600000000001}}")))
        .isEqualTo("gt 2024-01-02T00:00:00.000000001");
    assertThatThrownBy(
            () ->
                post(Client.REST, "{'filter':{'type':'gt','term':'ns','value':1704153600000000}}"))
        .hasMessageContaining("microseconds or nanoseconds");
  }
}
