package dev.lakeplan.distribution.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeplan.distribution.demo.DemoTable;
import dev.lakeplan.distribution.testing.TestServer;
import dev.lakeplan.testing.ShuffledTable;
import dev.lakeplan.testing.UpsertedTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.io.TempDir;

/** The console's home page, and its tabs of queries and upkeep, in Chromium. */
@EnabledIf("dev.lakeplan.distribution.console.ConsoleIT#isWanted")
@Tag("slow")
class HealthPagesIT {

  @Test
  void theHomePageLeadsToATablesQueriesAndItsUpkeep(@TempDir Path folder, @TempDir Path scratch)
      throws IOException {
    try (TestServer server = new TestServer(folder, Map.of());
        Browser browser = new Browser(scratch)) {
      DemoTable.ensureIn(server.warehouse());
      UpsertedTable.create(server.warehouse().tables(), "db.a.tidy").upsert(0, 2);
      UpsertedTable.create(server.warehouse().tables(), "db.streamed").upsert(0, 30);
      ShuffledTable.create(server.warehouse().tables(), "db.t", "lakeplan.upkeep.tune=true");
      String path = "/v1/namespaces/db/tables/t";
      for (int i = 0; i < 60; i++) {
        server
            .http()
            .post(
                path + "/plan", "{'filter': {'type': 'eq', 'term': 'id', 'value': %d}}", 9_000 + i)
            .ok();
        server
            .http()
            .post(path + "/plan", "{'filter': {'type': 'lt', 'term': 'day', 'value': %d}}", 20 + i)
            .ok();
      }
      server.http().post(path + "/plan", "{}").ok();

      browser.open(server.http().server() + "/ui");
      browser.sees("a.health", "db.t", "db.streamed", "demo.orders", "db.a.tidy");
      browser.screenshot("home");
      browser.click(".healths .badge", "index id");
      browser.sees(
          ".advice .command",
          "lakeplan compact db.t --sort-by day",
          "lakeplan index db.t --columns id");
      browser.seesMany(".shape", 3);
      browser.screenshot("queries");

      server.http().post(path + "/upkeep", "{}").ok();
      browser.press("5");
      browser.click("button", "Refresh");
      browser.seesWithin(
          ".jobs", "Sorted the rows by day", "Made a value index of id", "60 scans where");
      browser.seesMany(".total .dots[d^=M]", 2);
      browser.screenshot("upkeep");
      browser.setWidth(600);
      browser.press("4");
      browser.seesWithin(".shapes", "pruning should now work");
      browser.screenshot("queries-narrow");
      assertThat(browser.complaints()).isEmpty();
    }
  }
}
