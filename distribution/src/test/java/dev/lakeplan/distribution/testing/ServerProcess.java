package dev.lakeplan.distribution.testing;

import dev.lakeplan.distribution.Main;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** {@code lakeplan serve} as a process of its own, from the packaged jars. */
public record ServerProcess(Process process, BufferedReader out, Path log, Http http)
    implements AutoCloseable {
  public static ProcessBuilder lakeplan(List<String> jvmOptions, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("-XX:TieredStopAtLevel=1");
    command.addAll(jvmOptions);
    command.addAll(
        List.of("-cp", Path.of("target/lib").toAbsolutePath() + "/*", Main.class.getName()));
    command.addAll(List.of(arguments));
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().keySet().removeIf(name -> name.startsWith("LAKEPLAN_"));
    return builder;
  }

  public static ServerProcess start(Path warehouse, List<String> jvmOptions, String... options)
      throws IOException {
    Path log = Files.createTempFile(warehouse.getParent(), "server", ".log");
    ProcessBuilder builder =
        lakeplan(jvmOptions, "serve", "--port", "0", "--warehouse", warehouse.toString());
    builder.command().addAll(List.of(options));
    Process process = builder.redirectError(log.toFile()).start();
    BufferedReader out = process.inputReader();
    String greeting = out.readLine();
    if (greeting == null || !greeting.contains("http")) {
      process.destroyForcibly();
      throw new AssertionError("No server: " + greeting + "\n" + Files.readString(log));
    }
    return new ServerProcess(
        process, out, log, new Http(URI.create(greeting.substring(greeting.indexOf("http")))));
  }

  /** As {@code kill -9} does. */
  public void kill() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    kill();
  }
}
