package dev.lakeplan.distribution.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakeplan.fileio.Location;
import dev.lakeplan.iceberg.WarehouseConfig;
import dev.lakeplan.planner.core.PlannerConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.rest.RESTCatalogProperties.ScanPlanningMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
  @TempDir Path folder;

  @Test
  void theDefaultIsALocalWarehouseOnLoopback() {
    Settings settings = Settings.load(null, Map.of("PATH", "/bin"), Map.of());

    assertThat(settings.warehouse()).isEqualTo(WarehouseConfig.at("warehouse"));
    assertThat(settings.server())
        .isEqualTo(
            new ServerConfig("127.0.0.1", 8181, false, Optional.empty(), LoadLimits.DEFAULTS));
    assertThat(settings.planner().cacheDirectory())
        .hasValue(Path.of("warehouse/.lakeplan/index").toAbsolutePath());
  }

  @Test
  void thePlannerGetsItsSettings() throws IOException {
    PlannerConfig planner =
        Settings.load(
                file("batch-size=7", "cache-dir=/fast", "cache-size=2KiB"), Map.of(), Map.of())
            .planner();

    assertThat(planner.batchSize()).isEqualTo(7);
    assertThat(planner.cacheDirectory()).hasValue(Path.of("/fast"));
    assertThat(planner.cacheBytes()).isEqualTo(2048);
  }

  @Test
  void flagsWinOverVariablesAndThoseOverTheFile() throws IOException {
    Path file =
        file(
            "host = from-file",
            "port = 1",
            "always-send-stats = true ",
            "scan-planning-mode = client");

    Settings settings =
        Settings.load(
            file,
            Map.of("LAKEPLAN_PORT", "2", "LAKEPLAN_SCAN_PLANNING_MODE", "server"),
            Map.of(Key.PORT, List.of("3")));

    assertThat(settings.server())
        .isEqualTo(
            new ServerConfig(
                "from-file", 3, true, Optional.of(ScanPlanningMode.SERVER), LoadLimits.DEFAULTS));
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void aFileSavedOnWindowsIsRead(String encoding) throws IOException {
    Path file = Files.write(file(), "\uFEFFport=7\r\nhost=café\r\n".getBytes(encoding));

    ServerConfig server = Settings.load(file, Map.of(), Map.of()).server();

    assertThat(server.port()).isEqualTo(7);
    assertThat(server.host()).isEqualTo("café");
  }

  @ParameterizedTest
  @ValueSource(strings = {"ISO-8859-1", "UTF-16LE"})
  void aFileInAnUnmarkedEncodingIsRefused(String encoding) throws IOException {
    Path file = Files.write(file(), "host=café\n".getBytes(encoding));

    assertThatThrownBy(() -> Settings.load(file, Map.of(), Map.of()))
        .hasMessageContaining(file + " is not UTF-8");
  }

  @Test
  void aVariableCanNameTheFile() throws IOException {
    Map<String, String> environment = Map.of("LAKEPLAN_CONFIG", file("port=7").toString());
    assertThat(Settings.load(null, environment, Map.of()).server().port()).isEqualTo(7);
  }

  @Test
  void locationsAreSplitAtCommasExceptInFlags() throws IOException {
    Path file = file("allowed-locations = /a, file:///b");

    assertThat(Settings.load(file, Map.of(), Map.of()).warehouse().allowedLocations())
        .containsExactly(Location.of("/a"), Location.of("/b"));
    assertThat(
            Settings.load(file, Map.of(), Map.of(Key.ALLOWED_LOCATIONS, List.of("/c,d", "/e")))
                .warehouse()
                .allowedLocations())
        .containsExactly(Location.of("/c,d"), Location.of("/e"));
  }

  @Test
  void catalogKeysGoToTheCatalogAndAreNotPrinted() throws IOException {
    Settings settings =
        Settings.load(
            file("catalog.uri=jdbc:x://db?password=hunter2", "catalog.jdbc.password=old"),
            Map.of(
                "LAKEPLAN_CATALOG_JDBC_PASSWORD",
                "hunter2",
                "LAKEPLAN_CATALOG_JDBC_STRICT__MODE",
                "true"),
            Map.of());

    assertThat(settings.warehouse().catalogProperties())
        .isEqualTo(
            Map.of(
                "uri",
                "jdbc:x://db?password=hunter2",
                "jdbc.password",
                "hunter2",
                "jdbc.strict-mode",
                "true"));
    assertThat(settings.toString()).doesNotContain("hunter2");
    assertThat(settings.secrets().hideIn("true: jdbc:x://db?password=hunter2, hunter2"))
        .isEqualTo("true: <catalog.uri>, <catalog.jdbc.password>");
  }

  @Test
  void allMistakesAreReportedTogether() throws IOException {
    Path file = file("batchsize=10", "catalogue.password=hunter2", "cache-size=lots", "warehouse=");

    assertThatThrownBy(
            () ->
                Settings.load(
                    file,
                    Map.of("LAKEPLAN_PROT", "1", "LAKEPLAN_ALWAYS_SEND_STATS", "yes"),
                    Map.of(
                        Key.PORT,
                        List.of("70000"),
                        Key.BATCH_SIZE,
                        List.of("0"),
                        Key.SCAN_PLANNING_MODE,
                        List.of("both"))))
        .isInstanceOf(InvalidSettingsException.class)
        .hasMessageContainingAll(
            "batchsize in " + file + ": unknown setting. Did you mean batch-size?",
            "catalogue.password in",
            "cache-size in " + file + ": expected a size",
            "warehouse in " + file,
            "LAKEPLAN_PROT: unknown setting. Did you mean LAKEPLAN_PORT?",
            "LAKEPLAN_ALWAYS_SEND_STATS: expected true or false, found 'yes'",
            "--port: expected a port",
            "--batch-size: ",
            "--scan-planning-mode: expected server or client")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void aMissingFileIsAMistake() {
    assertThatThrownBy(() -> Settings.load(folder.resolve("none"), Map.of(), Map.of()))
        .hasMessageContaining("none does not exist");
  }

  @ParameterizedTest
  @CsvSource({
    "0,0",
    "17,17",
    "17B,17",
    "2k,2048",
    "512 MiB,536870912",
    "10GB,10737418240",
    "1T,1099511627776"
  })
  void sizesAreInPowersOfTwo(String text, long bytes) {
    assertThat(Parsers.size(text)).isEqualTo(bytes);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "-1", "1.5G", "5 parsecs", "9999999T"})
  void otherSizesAreRefused(String text) {
    assertThatThrownBy(() -> Parsers.size(text)).hasMessageStartingWith("expected a size");
  }

  private Path file(String... lines) throws IOException {
    return Files.write(folder.resolve("lakeplan.properties"), List.of(lines));
  }
}
