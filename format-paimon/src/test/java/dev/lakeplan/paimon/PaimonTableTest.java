package dev.lakeplan.paimon;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeplan.fileio.Location;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PaimonTableTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "orc", "avro"})
  void readsThroughOurStorageWhatPaimonWrote(String format) throws Exception {
    PaimonFixture paimon =
        PaimonFixture.keyed(folder.resolve("a b%20é"), "bucket=2", "file.format=" + format);
    paimon.write(PaimonFixture.row(1, 1, "a"), PaimonFixture.row(2, 2, "b"));
    paimon.write(PaimonFixture.row(1, 1, "c"));

    assertThat(new PaimonFormat().holds(PaimonFixture.STORAGE, Location.of(paimon.folder)))
        .isTrue();
    assertThat(new PaimonFormat().holds(PaimonFixture.STORAGE, Location.of(folder))).isFalse();
    assertThat(PaimonFixture.rowsOf(paimon.open().latest())).containsExactly("1/1/c", "2/2/b");
  }
}
