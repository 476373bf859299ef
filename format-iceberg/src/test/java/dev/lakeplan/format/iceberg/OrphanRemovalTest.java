package dev.lakeplan.format.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeplan.cleanup.CleanReport;
import dev.lakeplan.cleanup.CleanRequest;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.testing.UpsertedTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.TableUtil;
import org.junit.jupiter.api.Test;

class OrphanRemovalTest extends CleanupTestBase {
  @Test
  void straysAndWhatKilledJobsLeftGoAndOtherToolsFilesAndOurOwnStay() throws IOException {
    table.upsert(0, 2);
    String own = "_lakeplan/" + table.table().uuid();
    List<Path> going =
        strays(
            "data/part=0/compacted.1.parquet",
            "data/_odd=1/x.parquet",
            "data/.gone.parquet.crc",
            "metadata/snap-1.avro",
            "data/.lakeplan-pending-1",
            own + "/values/.lakeplan-pending-2",
            "_lakeplan/lakeplan-load-0123456789abcdef/rows");
    List<Path> staying =
        strays(
            own + "/values/parts",
            own + "/upkeep/jobs/1.json",
            "_lakeplan/consumers/etl/x/1.json",
            ".lakeplan/catalog.db",
            ".lakeplan/.lakeplan-pending-3",
            "_SUCCESS",
            "_checkpoints/offsets/1",
            "metadata/version-hint.text");

    CleanReport rehearsed = clean(CleanRequest.defaults().withDryRun());
    assertThat(going).allMatch(Files::exists);

    assertThat(clean(CleanRequest.defaults()))
        .usingRecursiveComparison()
        .ignoringFields("dryRun")
        .ignoringCollectionOrder()
        .isEqualTo(rehearsed);
    assertThat(rehearsed.orphans().files()).isEqualTo(4);
    assertThat(rehearsed.leftovers().files()).isEqualTo(3);
    assertThat(going).noneMatch(Files::exists);
    assertThat(staying).allMatch(Files::exists);
    assertThat(table.step()).isEqualTo(1);
  }

  private List<Path> strays(String... paths) throws IOException {
    List<Path> files = new ArrayList<>();
    for (String path : paths) {
      files.add(oldStray(path));
    }
    return files;
  }

  @Test
  void aStrayGoesThoughALiveFileElsewhereHasItsName() throws IOException {
    table.upsert(0, 1);
    Location live =
        table.liveFiles().stream()
            .filter(file -> file.name().endsWith(".parquet"))
            .findFirst()
            .orElseThrow();
    oldStray("data/part=7/" + live.name());

    clean(CleanRequest.defaults());
    assertOnlyLiveFilesAreStored();
  }

  @Test
  void mostOfATablesDataIsDeletedOnlyByForce() {
    table.upsert(0, 3);
    IntStream.range(0, 11).forEach(table::write);

    assertRefused(() -> clean(ANY_AGE), "11 of the 14 data files", "force");
    assertThat(clean(ANY_AGE.withDryRun()).warnings())
        .singleElement()
        .asString()
        .contains("would be refused");
    assertThat(clean(ANY_AGE.withForce()).orphans().files()).isEqualTo(11);
    assertOnlyLiveFilesAreStored();
  }

  @Test
  void aBrokenTableElsewhereInTheCatalogStopsNoCleanUp() throws IOException {
    Files.writeString(
        pathOf(
            TableUtil.metadataFileLocation(
                UpsertedTable.create(warehouse.tables(), "db.broken").table())),
        "{");
    oldStray("data/stray");
    warehouse.close();
    warehouse = Warehouse.open(folder);

    assertThat(clean(CleanRequest.defaults()).orphans().files()).isEqualTo(1);
  }
}
