package dev.lakeplan.distribution.testing;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A Flink cluster in a process of its own, with none of Lakeplan's classes. */
public record FlinkProcess(Process process, String address) implements AutoCloseable {
  public static FlinkProcess start(Path folder) throws IOException {
    String classPath;
    try (Stream<Path> flink = Files.list(Path.of("target/plugins/flink"));
        Stream<Path> lib = Files.list(Path.of("target/lib"))) {
      classPath =
          Stream.concat(
                  flink.filter(jar -> !jar.getFileName().toString().startsWith("runner-flink")),
                  lib.filter(jar -> jar.getFileName().toString().startsWith("slf4j-api")))
              .map(Path::toString)
              .filter(name -> name.endsWith(".jar"))
              .collect(Collectors.joining(File.pathSeparator));
    }
    Path log = folder.resolve("flink.log");
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Djava.io.tmpdir=" + folder,
                "-cp",
                classPath,
                "--source",
                "17",
                "src/test/resources/flink/SessionCluster.java.txt")
            .redirectError(log.toFile())
            .start();
    String port = process.inputReader().readLine();
    if (port == null) {
      throw new AssertionError("No cluster: " + Files.readString(log));
    }
    return new FlinkProcess(process, "127.0.0.1:" + port);
  }

  /** The JVM options of a command with only these plugins, since a job uploads all that it has. */
  public static List<String> withPlugins(Path folder, String... names) {
    try {
      Path plugins = Files.createTempDirectory(folder, "plugins");
      for (String name : names) {
        Files.createSymbolicLink(
            plugins.resolve(name), Path.of("target/plugins", name).toAbsolutePath());
      }
      return List.of("-Dlakeplan.plugins=" + plugins);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
