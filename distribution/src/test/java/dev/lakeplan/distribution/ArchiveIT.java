package dev.lakeplan.distribution;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.lakeplan.testing.Http;
import dev.lakeplan.testing.Output;
import dev.lakeplan.testing.PluginJars;
import dev.lakeplan.testing.ServerProcess;
import java.io.File;
import java.lang.reflect.Constructor;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The archive, unpacked and run as an operator would, with the example plugin dropped into it. */
@Timeout(value = 5, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ArchiveIT {
  private static Path folder;
  private static Path home;

  @BeforeAll
  static void unpack(@TempDir Path temporary) throws Exception {
    folder = temporary.toRealPath();
    home = unpackInto("my lakeplan");
    Path example = Path.of("../examples/memory-plugin/src/main");
    PluginJars.build(
        home.resolve("plugins/memory/memory.jar"),
        List.of(example.resolve("java"), example.resolve("resources")));
    Files.createSymbolicLink(folder.resolve("link"), home.resolve("bin/lakeplan"));
  }

  private static Path unpackInto(String name) throws Exception {
    Path into = Files.createDirectory(folder.resolve(name));
    output(
        new ProcessBuilder(
            "tar",
            "xzf",
            System.getProperty("lakeplan.archive"),
            "--strip-components=1",
            "-C",
            into.toString()),
        0);
    return into;
  }

  private static ProcessBuilder lakeplan(String... arguments) {
    ProcessBuilder command =
        new ProcessBuilder(folder.resolve("link").toString()).directory(folder.toFile());
    command.command().addAll(List.of(arguments));
    command.environment().keySet().removeIf(name -> name.startsWith("LAKEPLAN_"));
    command.environment().put("XDG_CACHE_HOME", folder.resolve("cache").toString());
    return command;
  }

  private static String output(ProcessBuilder command, int status) throws Exception {
    Output output = Output.of(command.redirectErrorStream(true));
    assertThat(output.exitCode()).as(output.out()).isEqualTo(status);
    return output.out();
  }

  /** Its own tests run on one class path, and would not notice a class that it cannot see. */
  @ParameterizedTest
  @CsvSource({"paimon, format-paimon", "s3, fileio-s3", "hdfs, fileio-hdfs", "flink, runner-flink"})
  void aBundledPluginSeesEveryClassOfLakeplanThatItUses(String plugin, String module)
      throws Exception {
    Path jar;
    try (Stream<Path> jars = Files.list(home.resolve("plugins/" + plugin))) {
      jar =
          jars.filter(file -> file.getFileName().toString().startsWith(module))
              .findAny()
              .orElseThrow();
    }
    Class<?> type = Class.forName("dev.lakeplan.distribution.plugin.PluginClassLoader");
    Constructor<?> constructor = type.getDeclaredConstructor(String.class, URL[].class);
    constructor.setAccessible(true);
    try (URLClassLoader loader =
            (URLClassLoader) constructor.newInstance(plugin, new URL[] {jar.toUri().toURL()});
        JarFile classes = new JarFile(jar.toFile())) {
      JavaClasses own = new ClassFileImporter().importJar(classes);
      assertThat(
              own.stream()
                  .flatMap(each -> each.getDirectDependenciesFromSelf().stream())
                  .map(use -> use.getTargetClass().getBaseComponentType().getName())
                  .filter(name -> name.startsWith("dev.lakeplan.") && !own.contain(name))
                  .distinct())
          .isNotEmpty()
          .allSatisfy(
              name ->
                  assertThatCode(() -> loader.loadClass(name)).as(name).doesNotThrowAnyException());
    }
  }

  @Test
  void listsItsPluginsAndKeepsTheirLibrariesOffItsClassPath() throws Exception {
    assertThat(home.toFile().list()).contains("bin", "lib", "plugins", "conf");
    for (String client : List.of("catalog", "spark-3.5", "spark-4.1", "flink-2")) {
      assertThat(home.resolve("clients/lakeplan-" + client + ".jar")).isNotEmptyFile();
    }
    assertThat(home.resolve("lib").toFile().list())
        .noneMatch(
            jar -> jar.startsWith("s3-") || jar.startsWith("fileio-s3") || jar.contains("flink"));
    assertThat(output(lakeplan("plugins"), 0).lines())
        .anyMatch(
            line ->
                line.matches(
                    "s3 +storage: s3, s3a, s3n +"
                        + Pattern.quote(home.resolve("plugins/s3").toString())))
        .anyMatch(
            line ->
                line.matches(
                    "memory +storage: mem +"
                        + Pattern.quote(home.resolve("plugins/memory").toString())));
    assertThat(Http.parse(output(lakeplan("plugins", "--json"), 0)).findValuesAsText("name"))
        .contains("built-in", "memory", "s3", "hdfs", "flink");
  }

  @ParameterizedTest
  @CsvSource({
    "lib, .",
    "plugins/s3, plugins/s3",
    "plugins/hdfs, plugins/hdfs",
    "plugins/flink, plugins/flink",
    "plugins/paimon, plugins/paimon"
  })
  void listsEachLibraryWithItsLicence(String jars, String list) throws Exception {
    String text = Files.readString(home.resolve(list).resolve("THIRD-PARTY.txt"));
    List<String> listed =
        Pattern.compile("(?m)^  [\\w.-]+:([\\w.-]+):(\\S+) +\\S")
            .matcher(text)
            .results()
            .map(line -> line.group(1) + "-" + line.group(2))
            .toList();

    assertThat(text).doesNotContain("Unknown license");
    assertThat(home.resolve(jars).toFile().list())
        .filteredOn(name -> name.endsWith(".jar") && !name.endsWith("-SNAPSHOT.jar"))
        .isNotEmpty()
        .allMatch(jar -> listed.stream().anyMatch(jar::startsWith));
  }

  @Test
  @Tag("slow")
  void theFirstCommandArchivesTheClassesAndADamagedArchiveOnlyCostsTime() throws Exception {
    // Java 17 archives no class of a jar whose path has a space.
    Path plain = unpackInto("plain");
    ProcessBuilder command = lakeplan("--version");
    command.command().set(0, plain.resolve("bin/lakeplan").toString());
    String version = output(command, 0);

    command.environment().put("JAVA_OPTS", "-Xlog:class+load");
    assertThat(output(command, 0)).contains(".cli.Cli source: shared objects file");

    File[] left = plain.resolve("class-data").toFile().listFiles();
    assertThat(left).hasSize(1);
    Files.delete(left[0].toPath());
    Files.writeString(left[0].toPath(), "damaged".repeat(1_000));
    command.environment().remove("JAVA_OPTS");
    assertThat(output(command, 0)).isEqualTo(version).hasLineCount(1);
  }

  @Test
  void servesAWarehouseOnTheExamplePlugin() throws Exception {
    ProcessBuilder serve =
        lakeplan("serve", "--demo", "--port", "0", "--warehouse", "mem://store/warehouse");
    serve.environment().put("LAKEPLAN_CATALOG_URI", "jdbc:sqlite:catalog.db");
    try (ServerProcess server = ServerProcess.start(serve)) {
      assertThat(
              server
                  .http()
                  .post("/v1/namespaces/demo/tables/orders/plan", "{}")
                  .ok()
                  .findValuesAsText("file-path"))
          .hasSize(27)
          .allMatch(path -> path.startsWith("mem://store/warehouse/"));
      assertThat(
              server
                  .out()
                  .lines()
                  .map(String::strip)
                  .filter(line -> line.startsWith("--jars"))
                  .findFirst())
          .contains("--jars '" + home.resolve("clients/lakeplan-catalog.jar") + "'");
      assertThat(folder.resolve("cache/lakeplan/index")).isNotEmptyDirectory();
    }
  }

  @Test
  void aPluginsSettingsAreKnownAndASchemeWithoutOneIsRefusedAtOnce() throws Exception {
    Files.writeString(
        folder.resolve("bad.properties"),
        "s3.path-style-acess=true\n"
            + "s3.secret-access-key=hunter2\n"
            + "port=x\n"
            + "s3.endpoint=x\n"
            + "hdfs.conf-dir=nowhere\n");
    assertThat(output(lakeplan("serve", "--config", "bad.properties"), 2))
        .contains(
            "Did you mean s3.path-style-access?",
            "port in",
            "s3.endpoint must be a URL",
            "hdfs.conf-dir is not a folder")
        .doesNotContain("hunter2");
    Files.writeString(
        folder.resolve("gs.properties"),
        "warehouse=gs://bucket/w\ncatalog.uri=jdbc:sqlite:gs.db\n");
    assertThat(output(lakeplan("serve", "--port", "0", "--config", "gs.properties"), 2))
        .contains("scheme 'gs'", "plugins");
  }
}
