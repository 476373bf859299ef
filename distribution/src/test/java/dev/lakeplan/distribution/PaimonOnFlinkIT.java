package dev.lakeplan.distribution;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeplan.distribution.testing.FaultyHost;
import dev.lakeplan.distribution.testing.FlinkProcess;
import dev.lakeplan.distribution.testing.ServerProcess;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PaimonOnFlinkIT {
  @TempDir private Path folder;

  /** Paimon runs in a process of its own, so that this class path stays as the program's is. */
  private String paimon(String verb) throws Exception {
    return output(
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-cp",
            "target/plugins/paimon/*" + File.pathSeparator + "target/lib/*",
            "--source",
            "17",
            "src/test/resources/paimon/PaimonClient.java.txt",
            verb,
            folder.toString()));
  }

  private String output(ProcessBuilder command) throws Exception {
    Path err = folder.resolve("err");
    Process process = command.redirectError(err.toFile()).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(Files.readString(err)).isZero();
    return output;
  }

  private ProcessBuilder compact(String... arguments) {
    ProcessBuilder command =
        ServerProcess.lakeplan(
            FlinkProcess.withPlugins(folder, "flink", "paimon"),
            "compact",
            folder.resolve("db.db/t").toString(),
            "--warehouse",
            folder.resolve("unused").toString(),
            "--runner",
            "flink",
            "--parallelism",
            "2");
    command.command().addAll(List.of(arguments));
    return command;
  }

  private void assertCompactsOnce(ProcessBuilder command) throws Exception {
    paimon("write");

    assertThat(output(command)).contains("Compacted 8 files", "into 4 files", "in snapshot 3");

    assertThat(folder.resolve("db.db/t/snapshot/snapshot-4")).doesNotExist();
    assertThat(folder.resolve("unused")).doesNotExist();
    assertThat(paimon("read").lines())
        .containsExactlyInAnyOrderElementsOf(
            IntStream.range(0, 100).mapToObj(id -> id + "=2").toList());
  }

  @Test
  void anEmbeddedClusterCommitsOnceThoughATaskAndThenTheCommitterFail() throws Exception {
    Path faults = folder.resolve("faults");

    assertCompactsOnce(
        FaultyHost.inject(compact(), faults, FaultyHost.IN_TASK, FaultyHost.AFTER_COMMIT));

    assertThat(faults.toFile().list()).doesNotContain(FaultyHost.IN_TASK, FaultyHost.AFTER_COMMIT);
  }

  @Test
  void aClusterInAnotherProcessCompactsOverRest() throws Exception {
    try (FlinkProcess cluster = FlinkProcess.start(folder)) {
      assertCompactsOnce(compact("--flink-address", cluster.address()));
    }
  }
}
