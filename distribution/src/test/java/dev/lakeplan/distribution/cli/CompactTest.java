package dev.lakeplan.distribution.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lakeplan.iceberg.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CompactTest {
  @TempDir private Path folder;

  private JsonNode load(int from, String shardBy) throws IOException {
    Path file =
        Files.write(
            folder.resolve(from + ".csv"),
            Stream.concat(
                    Stream.of("id,user"),
                    IntStream.range(from, from + 90).mapToObj(id -> id + "," + id % 30))
                .toList());
    return run("ingest", "db.t", file.toString(), "--shard-by", shardBy, "--buckets", "3", "--json")
        .json();
  }

  private Run run(String... arguments) {
    return Run.in(folder.resolve("warehouse"), arguments);
  }

  @Test
  void loadsWithTheSameShardsMergeShardByShardAndStillPrune() throws IOException {
    load(0, "hash:user");
    assertThat(run("compact", "db.t").text()).contains("Nothing to compact");
    load(100, "hash:user");
    assertThat(run("compact", "db.t", "--dry-run").text()).contains("Would compact 6 files");
    assertThat(run("compact", "db.t").text()).contains("Compacted 6 files", "into 3 files");
    assertThat(run("inspect", "db.t").text()).contains("1 core set, all complete");
    assertThat(run("plan", "db.t", "--where", "user = 15").text()).contains("\n1 file, ");
    assertThat(run("plan", "db.t").text()).contains("180 rows");
  }

  @Test
  void loadsWithOtherShardsBecomePlainFilesAndALostShardStillShows() throws IOException {
    load(0, "hash:user");
    load(100, "range:user");
    String lost = load(200, "hash:id").findValuesAsText("file-path").get(0);
    try (Warehouse warehouse = Warehouse.open(folder.resolve("warehouse"))) {
      warehouse
          .tables()
          .loadTable(TableIdentifier.of("db", "t"))
          .newDelete()
          .deleteFile(lost)
          .commit();
    }
    Run run = run("compact", "db.t", "--json");
    assertThat(run.json().at("/compacted/added-files").asInt()).isOne();
    assertThat(run.err()).contains("lack a shard");
    assertThat(run("inspect", "db.t").text())
        .contains("1 core set, of which 1 incomplete", "missing [0]");
    run("compact", "db.t", "--partition", "day").assertFailure(2, "--partition");
  }
}
