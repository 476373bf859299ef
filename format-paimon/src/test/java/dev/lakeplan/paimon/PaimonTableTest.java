package dev.lakeplan.paimon;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeplan.batch.Progress;
import dev.lakeplan.batch.ThreadRunner;
import dev.lakeplan.batch.Workspace;
import dev.lakeplan.compaction.CompactReport;
import dev.lakeplan.compaction.CompactRequest;
import dev.lakeplan.compaction.Compactor;
import dev.lakeplan.fileio.Location;
import java.nio.file.Path;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PaimonTableTest {
  @TempDir Path folder;

  @Test
  void aSavedTimeTravelCostsACompactionNoColumn() throws Exception {
    PaimonFixture paimon = PaimonFixture.append(folder, "file.format=avro");
    Identifier name = Identifier.create("db", "t");
    paimon.write(PaimonFixture.row(1, 1, "a"));
    paimon.catalog.alterTable(name, SchemaChange.addColumn("added", DataTypes.INT()), false);
    paimon.write(GenericRow.of(1, 2L, null, 7));
    paimon.catalog.alterTable(name, SchemaChange.setOption("scan.snapshot-id", "1"), false);

    CompactReport report =
        Compactor.run(
            paimon.open().dataFiles(),
            CompactRequest.defaults(),
            new ThreadRunner(Workspace.defaults()),
            Progress.NONE);

    assertThat(report.compacted().removedFiles()).isEqualTo(2);
    assertThat(ListedFiles.liveByBucket(paimon.table()).values())
        .singleElement()
        .matches(files -> files.get(0).file().schemaId() == 2);
  }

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
