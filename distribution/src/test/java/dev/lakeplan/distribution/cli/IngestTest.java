package dev.lakeplan.distribution.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IngestTest {
  @TempDir private Path folder;

  @Test
  void aDryRunMakesNoWarehouseAndALoadListsEachShardOnce() throws IOException {
    Path warehouse = folder.resolve("warehouse");
    String file =
        Files.writeString(
                folder.resolve("a.csv"),
                "Day;Code\n2024-01-02;007\n2024-01-02;008\n2024-02-03;007\n")
            .toString();
    assertThat(
            Run.in(warehouse, "ingest", "db.t", file, "--time-column", "Day", "--dry-run").text())
        .contains(
            "Would create db.t, partitioned by day(day)", "code  string", "Would load 3 rows");
    assertThat(warehouse).doesNotExist();

    JsonNode report =
        Run.in(
                warehouse,
                "ingest",
                "db.t",
                file,
                "--time-column",
                "Day",
                "--granularity",
                "month",
                "--shard-by",
                "hash:code",
                "--buckets",
                "100",
                "--json")
            .json();
    assertThat(report.findValues("shard-spec"))
        .extracting(
            spec ->
                spec.get("type").asText() + spec.get("partitionNum") + "/" + spec.get("partitions"))
        .containsExactly("hashed0/2", "hashed1/2", "hashed0/1");
    assertThat(Run.in(warehouse, "inspect", "db.t", "--json").json().findValuesAsText("partition"))
        .containsExactly("day_month=2024-01", "day_month=2024-02");

    Run.in(warehouse, "ingest", "db.t", "missing.csv").assertFailure(1, "missing.csv");
    Run.in(warehouse, "ingest", "t", file).assertFailure(2, "namespace");
    Run.in(warehouse, "ingest", "db.t", file, "--shard-by", "code").assertFailure(2, "hash:a,b");
  }
}
