package dev.lakeplan.distribution.rest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lakeplan.distribution.testing.Fixtures;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.iceberg.internal.metadata.MetadataReader;
import dev.lakeplan.testing.AwkwardTables;
import dev.lakeplan.testing.Http;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.util.SerializationUtil;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A history that is kept packed is the one that Iceberg's parser finds. */
class LongHistoryTest {
  private static final int SNAPSHOTS = 2_500;
  private static final TableIdentifier NAME = TableIdentifier.of("db", "old");

  @TempDir Path folder;
  private Warehouse warehouse;

  @BeforeEach
  void open() {
    warehouse = Warehouse.open(folder);
  }

  @AfterEach
  void close() {
    warehouse.close();
  }

  private InputFile history(int formatVersion, Consumer<ObjectNode> change) throws IOException {
    String location =
        AwkwardTables.withHistory(Fixtures.table(warehouse, "young", formatVersion, 3), SNAPSHOTS);
    File file = new File(Location.of(location).path());
    ObjectNode json = (ObjectNode) Http.JSON.readTree(file);
    change.accept(json);
    Http.JSON.writerWithDefaultPrettyPrinter().writeValue(file, json);
    return warehouse.io().newInputFile(location);
  }

  private static ObjectNode snapshot(ObjectNode metadata, int place) {
    return (ObjectNode) metadata.get("snapshots").get(place);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void itIsWrittenBackAsIcebergWouldWriteIt(int formatVersion) throws IOException {
    InputFile file =
        history(
            formatVersion,
            json -> {
              if (formatVersion == 1) {
                json.remove("last-sequence-number");
                json.get("snapshots")
                    .forEach(each -> ((ObjectNode) each).remove("sequence-number"));
                snapshot(json, 3).putArray("manifests").add("a.avro");
                snapshot(json, 3).remove("manifest-list");
              }
              json.withObjectProperty("refs")
                  .putObject("tag")
                  .put("type", "tag")
                  .put("snapshot-id", 70);
              snapshot(json, 0).remove(List.of("summary", "schema-id"));
              snapshot(json, 1).withObjectProperty("summary").remove("operation");
              snapshot(json, 2)
                  .withObjectProperty("summary")
                  .put("note", "a\nb\r\u2028\"\uD83D\uDE00");
            });
    TableMetadata expected = TableMetadataParser.read(file);

    TableMetadata packed = MetadataReader.read(file);

    assertThat(TableMetadataParser.toJson(packed)).isEqualTo(TableMetadataParser.toJson(expected));
    assertThat(packed.metadataFileLocation()).isEqualTo(file.location());
    assertThat(packed.changes()).isEmpty();
    assertThat(MetadataReader.heapBytes(packed)).isLessThan(MetadataReader.heapBytes(expected) / 5);
    assertThat(
            SerializationUtil.<Snapshot>deserializeFromBytes(
                SerializationUtil.serializeToBytes(packed.snapshot(9))))
        .isEqualTo(expected.snapshot(9));
  }

  @Test
  void aSnapshotBeyondTheLastSequenceNumberIsRefusedAndNotDropped() throws IOException {
    InputFile file = history(2, json -> snapshot(json, 5).put("sequence-number", SNAPSHOTS + 1));

    assertThatThrownBy(() -> MetadataReader.read(file)).hasMessageContaining("sequence number");
  }

  @Test
  void aFileThatIsCutShortIsRefused() throws IOException {
    InputFile file = history(2, json -> {});
    Path path = Path.of(Location.of(file.location()).path());
    byte[] whole = Files.readAllBytes(path);
    for (int length : List.of(0, 1, whole.length / 2, whole.length * 19 / 20, whole.length - 1)) {
      Files.write(path, Arrays.copyOf(whole, length));

      assertThatThrownBy(() -> MetadataReader.read(file))
          .isInstanceOfAny(UncheckedIOException.class, IllegalArgumentException.class);
    }
  }

  @Test
  void icebergScansCommitsToAndExpiresIt() throws IOException {
    Table table = warehouse.tables().registerTable(NAME, history(2, json -> {}).location());

    Fixtures.append(table, 3, 5);

    assertThat(table.newScan().useSnapshot(9).planFiles()).hasSize(3);
    assertThat(table.snapshots()).hasSize(SNAPSHOTS + 1);
    table.manageSnapshots().rollbackTo(2_400).commit();
    table
        .expireSnapshots()
        .expireOlderThan(table.snapshot(100).timestampMillis())
        .cleanExpiredFiles(false)
        .commit();
    assertThat(warehouse.current(NAME).snapshots()).hasSize(SNAPSHOTS + 1 - 99);
    assertThat(warehouse.current(NAME).newScan().planFiles()).hasSize(3);
  }
}
