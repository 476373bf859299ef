package dev.lakeplan.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.Writer;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/** The built program, with one configuration file. */
record Program(Path folder, Map<String, String> environment) {
  record Run(int exitCode, String out, String err) {}

  record Server(Process process, URI uri) implements AutoCloseable {
    @Override
    public void close() {
      process.destroyForcibly().onExit().join();
    }
  }

  static Program configured(
      Path folder, Map<String, String> settings, Map<String, String> environment)
      throws IOException {
    Properties file = new Properties();
    file.putAll(settings);
    file.put("catalog.uri", "jdbc:sqlite:" + folder.resolve("catalog.db"));
    file.put("cache-dir", folder.resolve("index").toString());
    try (Writer out = Files.newBufferedWriter(folder.resolve("lakeplan.properties"))) {
      file.store(out, null);
    }
    return new Program(folder, environment);
  }

  ProcessBuilder command(String... arguments) {
    ProcessBuilder command =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-cp",
            System.getProperty("lakeplan.lib") + "/*",
            "dev.lakeplan.distribution.Main");
    command.command().addAll(List.of(arguments));
    command
        .environment()
        .keySet()
        .removeIf(name -> name.matches("(LAKEPLAN|HADOOP|AWS(?!_EC2))_.*"));
    command.environment().put("LAKEPLAN_CONFIG", folder.resolve("lakeplan.properties").toString());
    command.environment().putAll(environment);
    return command.directory(folder.toFile());
  }

  Run run(String... arguments) throws IOException, InterruptedException {
    Path err = Files.createTempFile(folder, "run", ".err");
    Process process = command(arguments).redirectError(err.toFile()).start();
    String out = new String(process.getInputStream().readAllBytes(), UTF_8);
    return new Run(process.waitFor(), out, Files.readString(err));
  }

  Server serve() throws IOException {
    Process process =
        command("serve", "--demo", "--port", "0", "--batch-size", "5")
            .redirectError(folder.resolve("server.log").toFile())
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
    String greeting = process.inputReader().readLine();
    assertThat(greeting).as(log()).contains("http://");
    return new Server(process, URI.create(greeting.substring(greeting.indexOf("http://"))));
  }

  String log() throws IOException {
    return Files.readString(folder.resolve("server.log"));
  }
}
