package dev.lakeplan.distribution.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeplan.fileio.Location;
import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.testing.Output;
import dev.lakeplan.testing.UpsertedTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UpkeepCommandsTest {
  @TempDir private Path folder;
  private Warehouse warehouse;
  private UpsertedTable messy;

  @BeforeEach
  void createTables() {
    warehouse = Warehouse.open(folder);
    UpsertedTable.create(warehouse.tables(), "sales.a").upsert(0, 2);
    messy = UpsertedTable.create(warehouse.tables(), "sales.eu.b").upsert(0, 4);
    UpsertedTable.create(warehouse.tables(), "salesmen.c");
  }

  @AfterEach
  void closeWarehouse() {
    warehouse.close();
  }

  private Output run(String... arguments) {
    return Run.in(folder, arguments);
  }

  @Test
  void tablesListsTheWorstFirstAndUpkeepDoesWhatItSays() {
    assertThat(run("tables").text().lines())
        .map(line -> line.replaceAll(" .*  ", " "))
        .containsExactly(
            "TABLE NEEDS", "sales.eu.b compact", "sales.a nothing", "salesmen.c nothing");
    assertThat(run("tables", "sales.*", "--json").json().findValuesAsText("small-files"))
        .containsExactly("4", "0");
    assertThat(run("inspect", "sales.eu.b").text())
        .contains("4 small files", "lakeplan compact sales.eu.b");

    assertThat(run("upkeep", "sales.*", "--dry-run").text())
        .contains("sales.a: Nothing is due", "sales.eu.b: Would run compact");
    assertThat(
            run("upkeep", "sales.*", "--upkeep-policy", "compact=false", "--json")
                .json()
                .findValues("job"))
        .isEmpty();
    assertThat(run("upkeep", "sales.*").text()).contains("sales.eu.b: Compacted 4 files into 2");
    assertThat(run("inspect", "sales.eu.b").text())
        .contains("0 are small", "Upkeep", "Compacted 4 files", "--older-than")
        .doesNotContain("lakeplan compact sales");
  }

  @Test
  void aBrokenTableOrAMistypedPatternFailsTheRoundAfterTheOthersHaveRun() throws IOException {
    Files.writeString(
        Path.of(
            Location.of(
                    TableUtil.metadataFileLocation(
                        warehouse.tables().loadTable(TableIdentifier.parse("sales.a"))))
                .path()),
        "{");

    assertThat(run("tables").text().lines().skip(1).findFirst().orElseThrow())
        .contains("sales.a", "cannot be read");
    Output round = run("upkeep", "sale.*", "sales.*");

    assertThat(round.exitCode()).isEqualTo(1);
    assertThat(round.err())
        .contains(
            "No table matches sale.*", "sales.a: Cannot read the metadata file", "2 failures");
    assertThat(messy.total("data-files")).isEqualTo(2);
  }

  @Test
  void expireAndCleanSayWhatTheyDelete() {
    run("compact", "sales.eu.b").text();
    String orphan = Location.of(messy.write(9).location()).name();

    assertThat(run("expire", "sales.eu.b").text()).contains("Nothing to expire", "5 snapshots");
    assertThat(
            run("expire", "sales.eu.b", "--older-than", "0s", "--retain-last", "2", "--dry-run")
                .text())
        .contains("Would expire 3 snapshots", "0 data files");
    assertThat(run("expire", "sales.eu.b", "--older-than", "0s").text())
        .contains("Expired 4 snapshots", "Deleted 4 data files");
    assertThat(run("clean", "sales.eu.b").text())
        .contains("Nothing to clean", "Left 1 unused file younger than 3d");
    assertThat(run("clean", "sales.eu.b", "--older-than", "0s", "--dry-run").text())
        .contains("Would delete 1 unused file", orphan);
    assertThat(
            run("clean", "sales.eu.b", "--older-than", "0s", "--allow-recent", "--json")
                .json()
                .at("/orphans/files")
                .asInt())
        .isEqualTo(1);
    assertThat(messy.step()).isEqualTo(3);
  }

  @Test
  void aMistakeIsBadUsage() {
    run("expire", "sales.a", "--older-than", "5").assertFailure(2, "older-than", "3d");
    run("expire", "sales.a", "--retain-last", "0").assertFailure(2, "At least one");
    run("clean", "sales.a", "--older-than", "23h").assertFailure(2, "--allow-recent");
    run("upkeep", "*", "--upkeep-policy", "expiry=true,delay=soon")
        .assertFailure(2, "'expiry'", "delay: expected a time");
    run("serve", "--upkeep", "sales").assertFailure(2, "db.*");
  }
}
