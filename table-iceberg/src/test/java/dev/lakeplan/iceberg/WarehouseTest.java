package dev.lakeplan.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.RoutingFileIO;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.view.BaseView;
import org.apache.iceberg.view.View;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WarehouseTest {
  private static final TableIdentifier TABLE = TableIdentifier.of("db", "t");
  private static final Schema SCHEMA =
      new Schema(Types.NestedField.optional(1, "id", Types.LongType.get()));

  @TempDir private Path folder;
  private Path root;
  private Warehouse warehouse;

  @BeforeEach
  void open() {
    root = folder.resolve("my ware?house #1");
    warehouse = Warehouse.open(root);
    warehouse.namespaces().createNamespace(TABLE.namespace());
  }

  @AfterEach
  void close() {
    warehouse.close();
  }

  private TableMetadata current() {
    return ((BaseTable) warehouse.current(TABLE)).operations().current();
  }

  @Test
  void seesEveryCommitOfAnotherOpenerAndParsesOnlyThen() {
    warehouse.tables().createTable(TABLE, SCHEMA);
    assertThat(current()).isSameAs(current());
    try (Warehouse other = Warehouse.open(root)) {
      other.tables().loadTable(TABLE).updateProperties().set("k", "v").commit();
      assertThat(current().properties()).containsEntry("k", "v");

      String uuid = current().uuid();
      other.tables().dropTable(TABLE);
      assertThatThrownBy(this::current).isInstanceOf(NoSuchTableException.class);
      other.tables().createTable(TABLE, SCHEMA);
      assertThat(current().uuid()).isNotEqualTo(uuid);
    }
  }

  @Test
  void damagedMetadataFailsWithItsName() throws IOException {
    String location =
        ((BaseTable) warehouse.tables().createTable(TABLE, SCHEMA))
            .operations()
            .current()
            .metadataFileLocation();
    Files.writeString(Path.of(Location.of(location).path()), "{\"format-version\": 9}");
    warehouse.close();
    warehouse = Warehouse.open(root);
    assertThatThrownBy(() -> warehouse.tables().loadTable(TABLE))
        .hasMessageContainingAll(location, "version 9");
    assertThat(warehouse.tables().dropTable(TABLE, false)).isTrue();
  }

  @Test
  void aDamagedViewFailsWithItsName() throws IOException {
    View view =
        warehouse
            .views()
            .buildView(TABLE)
            .withSchema(SCHEMA)
            .withDefaultNamespace(TABLE.namespace())
            .withQuery("spark", "select 1")
            .create();
    String location = ((BaseView) view).operations().current().metadataFileLocation();
    Files.writeString(Path.of(Location.of(location).path()), "{");
    assertThatThrownBy(() -> warehouse.views().loadView(TABLE))
        .hasMessageContaining("Cannot read the metadata file " + location);
  }

  @Test
  void aCatalogOfANewerFormatIsRefused() throws SQLException {
    String url = "jdbc:sqlite:" + root.resolve(".lakeplan/catalog.db").toUri();
    try (Connection connection = DriverManager.getConnection(url);
        Statement sql = connection.createStatement()) {
      assertThat(sql.executeQuery("PRAGMA user_version").getInt(1)).isEqualTo(1);
      sql.execute("PRAGMA user_version = 2");
    }
    assertThatThrownBy(() -> Warehouse.open(root))
        .hasMessageContainingAll("format version 2", "Upgrade");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "../outside/f",
        "new/../../outside/f",
        "link/f",
        "link/new/f",
        "broken",
        ".lakeplan/catalog.db",
        "./.lakeplan/x",
        "new/../.lakeplan/x"
      })
  void noPathLeadsOutOfTheWarehouse(String path) throws IOException {
    Files.createSymbolicLink(
        root.resolve("link"), Files.createDirectory(folder.resolve("outside")));
    Files.createSymbolicLink(root.resolve("broken"), folder.resolve("nowhere"));
    String location = root + "/" + path;
    assertThatThrownBy(() -> warehouse.io().newInputFile(location))
        .isInstanceOf(ForbiddenException.class);
    assertThatThrownBy(() -> warehouse.io().newOutputFile(location))
        .isInstanceOf(ForbiddenException.class);
    assertThatThrownBy(() -> warehouse.io().deleteFile(location))
        .isInstanceOf(ForbiddenException.class);
  }

  @Test
  void anAllowedLocationMayHoldTables() {
    String elsewhere = folder.resolve("elsewhere").toString();
    assertThatThrownBy(
            () -> warehouse.tables().buildTable(TABLE, SCHEMA).withLocation(elsewhere).create())
        .isInstanceOf(ForbiddenException.class);
    WarehouseConfig config =
        new WarehouseConfig(Location.of(root), List.of(Location.of("file:" + elsewhere)), Map.of());
    try (Warehouse wider = new Warehouse(config, RoutingFileIO.load(Map.of()))) {
      assertThat(
              wider.tables().buildTable(TABLE, SCHEMA).withLocation(elsewhere).create().location())
          .isEqualTo(elsewhere);
    }
  }

  @Test
  void icebergCanSeekInBothDirections() throws IOException {
    byte[] content = new byte[300_000];
    new Random(1).nextBytes(content);
    OutputFile file = warehouse.io().newOutputFile(root + "/f");
    try (OutputStream out = file.create()) {
      out.write(content);
    }
    try (SeekableInputStream in = file.toInputFile().newStream()) {
      for (int position : new int[] {10, 500, 40_000, 299_990, 0}) {
        in.seek(position);
        assertThat(in.readNBytes(10))
            .isEqualTo(Arrays.copyOfRange(content, position, position + 10));
        assertThat(in.getPos()).isEqualTo(position + 10);
      }
    }
    assertThatThrownBy(() -> file.create().close()).isInstanceOf(AlreadyExistsException.class);
  }
}
