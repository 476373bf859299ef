package dev.lakeplan.planner.core;

import dev.lakeplan.planner.Client;
import dev.lakeplan.planner.ScanPlan;
import dev.lakeplan.planner.ScanPlanner;
import dev.lakeplan.planner.ScanRequest;
import java.nio.file.Path;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A planner with batches of 100, and a table of format version 2. */
abstract class PlannerTestBase {
  static final ScanRequest EVERYTHING = ScanRequest.builder().build();

  final ScanPlanner planner = new ColumnarPlanner(PlannerConfig.defaults().withBatchSize(100));
  @TempDir Path folder;
  Fixture fixture;
  Table table;

  @BeforeEach
  void createTable() {
    use(new Fixture(folder, 2));
  }

  /** Replaces the table. */
  void use(Fixture other) {
    if (fixture != null) {
      fixture.close();
    }
    fixture = other;
    table = other.table;
  }

  @AfterEach
  void close() {
    planner.close();
    fixture.close();
  }

  ScanPlan plan(String filter) {
    return planner.plan(table, ScanRequest.where(filter));
  }

  ScanPlan post(Client client, String json) {
    return planner.plan(table, RestRequests.scan(Fixture.body(json), table, client).build());
  }
}
