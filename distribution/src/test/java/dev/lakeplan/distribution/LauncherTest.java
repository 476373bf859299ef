package dev.lakeplan.distribution;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Document;

/** The launcher in a small checkout, where scripts that record their calls stand for the tools. */
class LauncherTest {
  @TempDir Path root;
  private Path checkout;
  private Path source;
  private Path link;

  @BeforeEach
  void makeCheckout() throws IOException {
    root = root.toRealPath();
    checkout = root.resolve("my checkout");
    source = Files.createDirectories(checkout.resolve("distribution/src/main")).resolve("A.java");
    for (Path file :
        List.of(source, checkout.resolve("pom.xml"), checkout.resolve("distribution/pom.xml"))) {
      Files.createFile(file);
    }
    Files.copy(
        Path.of("../lakeplan"), checkout.resolve("lakeplan"), StandardCopyOption.COPY_ATTRIBUTES);
    Path shared = Path.of("src/main/archive/libexec/launch.sh");
    Files.createDirectories(checkout.resolve("distribution").resolve(shared).getParent());
    Files.copy(shared, checkout.resolve("distribution").resolve(shared));
    script("my jdk/bin/java", "printf '%s\\n' \"$$\" \"$PWD\" \"$@\"; exit 7");
    maven("");
    link = Files.createSymbolicLink(root.resolve("bin/lp"), Path.of("../my checkout/lakeplan"));
  }

  @Test
  void becomesJavaWithTheCallersFolderOptionsAndArguments() throws Exception {
    Process process = launch("plan", "a b", "*");
    List<String> seen = process.inputReader().lines().toList();

    assertThat(process.waitFor()).isEqualTo(7);
    assertThat(seen)
        .startsWith(Long.toString(process.pid()), root.toString())
        .endsWith(
            "-Xmx1g",
            "*",
            "-cp",
            checkout + "/distribution/target/lib/*",
            Main.class.getName(),
            "plan",
            "a b",
            "*");
    assertThat(process.errorReader().lines()).contains("maven speaks");
  }

  /** The launcher's build makes no test jars, so on a new machine it would not find one. */
  @Test
  void theRealModulesNeedOurTestJarsOnlyInAProfile() throws Exception {
    String testJars =
        "/project/dependencies/dependency[groupId='dev.lakeplan'][type='test-jar' or"
            + " classifier='tests']";
    List<Path> poms;
    try (Stream<Path> modules = Files.list(Path.of(".."))) {
      poms =
          modules
              .filter(module -> !module.endsWith("benchmarks"))
              .map(module -> module.resolve("pom.xml"))
              .filter(Files::exists)
              .toList();
    }

    assertThat(poms).hasSizeGreaterThan(10);
    for (Path pom : poms) {
      Document xml = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(pom.toFile());
      assertThat(XPathFactory.newInstance().newXPath().evaluate(testJars + "/artifactId", xml))
          .as("a test jar in %s", pom)
          .isEmpty();
    }
  }

  @Test
  void buildsAgainOnlyAfterAChange() throws Exception {
    launch().waitFor();
    launch().waitFor();
    assertThat(builds()).isEqualTo(1);

    Files.setLastModifiedTime(source, FileTime.from(Instant.now().plusSeconds(5)));
    launch().waitFor();
    assertThat(builds()).isEqualTo(2);
  }

  @Test
  void anArchiveOfClassesThatCannotBeMadeIsTriedOnceAndNeverByAServer() throws Exception {
    script("my jdk/bin/java", "echo \"$*\" >>calls; exit 7");

    launch("serve").waitFor();
    launch("plan").waitFor();
    launch("plan").waitFor();

    assertThat(Files.readAllLines(root.resolve("calls")))
        .noneMatch(call -> call.contains("SharedArchiveFile"))
        .map(call -> call.contains("TrainingRun"))
        .containsExactly(false, true, false, false);
  }

  @Test
  void twoAtOnceBuildOnce() throws Exception {
    maven("sleep 0.5");
    Process first = launch();
    Process second = launch();

    assertThat(List.of(first.waitFor(), second.waitFor())).containsOnly(7);
    assertThat(builds()).isEqualTo(1);
  }

  @Test
  void theLockOfAKilledBuildIsBroken() throws Exception {
    Process dead = new ProcessBuilder("true").start();
    dead.waitFor();
    Path target = Files.createDirectories(checkout.resolve("distribution/target"));
    Files.createSymbolicLink(target.resolve("build.lock"), Path.of(Long.toString(dead.pid())));

    assertThat(launch().onExit().get(1, TimeUnit.MINUTES).exitValue()).isEqualTo(7);
  }

  @Test
  void aFailedBuildRunsNothing() throws Exception {
    maven("exit 3");
    Process process = launch();

    assertThat(process.waitFor()).isEqualTo(1);
    assertThat(process.getInputStream()).isEmpty();
    assertThat(process.errorReader().lines()).contains("lakeplan: the build failed");
  }

  private void maven(String firstCommand) throws IOException {
    script(
        "bin/mvn",
        firstCommand,
        "echo maven speaks; echo built >>../builds",
        "mkdir -p distribution/target/lib; touch distribution/target/lib/distribution-1.jar");
  }

  private int builds() throws IOException {
    return Files.readAllLines(root.resolve("builds")).size();
  }

  private void script(String name, String... lines) throws IOException {
    Path file = root.resolve(name);
    Files.createDirectories(file.getParent());
    Files.writeString(file, "#!/bin/sh\n" + String.join("\n", lines) + "\n");
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rwx------"));
  }

  private Process launch(String... arguments) throws IOException {
    ProcessBuilder builder = new ProcessBuilder(link.toString()).directory(root.toFile());
    builder.command().addAll(List.of(arguments));
    builder.environment().put("PATH", root.resolve("bin") + ":" + System.getenv("PATH"));
    builder.environment().put("JAVA_HOME", root.resolve("my jdk").toString());
    builder.environment().put("JAVA_OPTS", "-Xmx1g *");
    return builder.start();
  }
}
