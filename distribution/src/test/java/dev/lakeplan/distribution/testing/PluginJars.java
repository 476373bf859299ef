package dev.lakeplan.distribution.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeplan.fileio.FileIOProvider;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Builds jars as a vendor would: against the storage SPI, and nothing else of Lakeplan. */
public final class PluginJars {
  private PluginJars() {}

  /** Compiles the Java files in some folders, and packs them with whatever else is there. */
  public static Path build(Path jar, List<Path> folders, Path... classPath) throws IOException {
    Path classes = Files.createTempDirectory(Path.of("target"), "plugin");
    String spi = jarOf(FileIOProvider.class).toString();
    String path =
        Stream.concat(Stream.of(spi), Stream.of(classPath).map(Path::toString))
            .collect(Collectors.joining(File.pathSeparator));
    List<String> javac =
        new ArrayList<>(List.of("-proc:none", "-d", classes.toString(), "-cp", path));
    List<String> pack =
        new ArrayList<>(
            List.of("--create", "--file", jar.toString(), "-C", classes.toString(), "."));
    for (Path folder : folders) {
      try (Stream<Path> files = Files.walk(folder)) {
        files.map(Path::toString).filter(file -> file.endsWith(".java")).forEach(javac::add);
      }
      pack.addAll(List.of("-C", folder.toString(), "."));
    }
    Files.createDirectories(jar.getParent());
    run("javac", javac);
    run("jar", pack);
    return jar;
  }

  public static Path jarOf(Class<?> type) {
    return Path.of(URI.create(type.getProtectionDomain().getCodeSource().getLocation().toString()));
  }

  private static void run(String tool, List<String> arguments) {
    StringWriter log = new StringWriter();
    int status =
        ToolProvider.findFirst(tool)
            .orElseThrow()
            .run(new PrintWriter(log), new PrintWriter(log), arguments.toArray(String[]::new));
    assertThat(status).as(log.toString()).isZero();
  }
}
