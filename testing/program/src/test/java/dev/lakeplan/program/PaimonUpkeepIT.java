package dev.lakeplan.program;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeplan.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class PaimonUpkeepIT {
  @Test
  void theTablesOfAWarehouseFolderAreListedCompactedExpiredAndCleaned(@TempDir Path folder)
      throws IOException {
    PaimonProcess.run(folder, "write", "snapshot.time-retained=1ms", "snapshot.num-retained.min=1");
    Program program = Program.built().on(folder);
    Path stray = Files.writeString(folder.resolve("db.db/t/bucket-0/data-stray.parquet"), "x");
    Files.setLastModifiedTime(stray, FileTime.from(Instant.now().minus(Duration.ofDays(4))));

    assertThat(program.run("tables").text()).contains("db.db/t", "compact, (expire)");
    assertThat(
            program
                .run("upkeep", folder.toString(), "--upkeep-policy", "expire=true,clean=true")
                .text())
        .contains("Compacted 8 files into 4", "Expired 2 snapshots", "Deleted 1 of");

    assertThat(program.run("inspect", folder + "/db.db/t").text())
        .contains("Snapshots     1.", "Expired 2 snapshots");
    assertThat(folder.resolve(".lakeplan")).doesNotExist();
    assertThat(PaimonProcess.run(folder, "read").lines())
        .containsExactlyInAnyOrderElementsOf(
            IntStream.range(0, 100).mapToObj(id -> id + "=2").toList());
  }
}
