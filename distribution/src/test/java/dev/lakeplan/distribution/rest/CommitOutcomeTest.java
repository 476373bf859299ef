package dev.lakeplan.distribution.rest;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeplan.distribution.testing.Fixtures;
import dev.lakeplan.distribution.testing.TestServer;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Triggers in the catalog's database play the writers that a commit races with. */
class CommitOutcomeTest {
  private static final String TABLE = "/v1/namespaces/db/tables/t";
  private static final String UPDATE =
      "{'updates': [{'action': 'set-properties', 'updates': {'k': 'v'}}]}";

  @TempDir static Path warehouse;
  private static TestServer server;

  @BeforeAll
  static void start() {
    server = new TestServer(warehouse, Map.of());
  }

  @BeforeEach
  void reset() throws SQLException {
    sql("DROP TRIGGER IF EXISTS rival");
    server.clear();
    Fixtures.table(server.warehouse(), "t", 2);
  }

  @AfterAll
  static void stop() {
    server.close();
  }

  @Test
  void aTableThatIsRenamedJustAfterTheCommitMakesTheOutcomeUnknown() throws SQLException {
    sql(
        "CREATE TRIGGER rival AFTER UPDATE OF metadata_location ON iceberg_tables"
            + " BEGIN UPDATE iceberg_tables SET table_name = 'renamed'; END");

    assertThat(server.http().post(TABLE, UPDATE).assertError(500))
        .isEqualTo("CommitStateUnknownException");
    assertThat(server.warehouse().current(TableIdentifier.of("db", "renamed")).properties())
        .containsEntry("k", "v");
  }

  @Test
  void aDatabaseFailureMakesTheOutcomeUnknown() throws SQLException {
    sql(
        "CREATE TRIGGER rival BEFORE UPDATE ON iceberg_tables BEGIN SELECT abs(-9223372036854775807 - 1); END");

    assertThat(server.http().post(TABLE, UPDATE).assertError(500))
        .isEqualTo("CommitStateUnknownException");
  }

  @Test
  void aLostRaceIsADefiniteFailure() throws SQLException {
    sql("CREATE TRIGGER rival BEFORE UPDATE ON iceberg_tables BEGIN SELECT RAISE(IGNORE); END");

    assertThat(server.http().post(TABLE, UPDATE).assertError(409))
        .isEqualTo("CommitFailedException");
    assertThat(server.warehouse().current(TableIdentifier.of("db", "t")).properties())
        .doesNotContainKey("k");
  }

  @Test
  void aTableThatIsGoneBeforeTheCommitIsADefiniteFailure() {
    server.http().delete(TABLE).ok();
    server.http().post(TABLE, UPDATE).assertError(404);
  }

  private static void sql(String text) throws SQLException {
    try (Connection database =
            DriverManager.getConnection("jdbc:sqlite:" + warehouse + "/.lakeplan/catalog.db");
        Statement statement = database.createStatement()) {
      statement.execute(text);
    }
  }
}
