package dev.lakeplan.compatibility;

import static java.util.Comparator.comparingLong;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeplan.compatibility.Artifact.Dependency;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPath;
import javax.xml.xpath.XPathFactory;
import javax.xml.xpath.XPathNodes;
import org.w3c.dom.Node;

/** Finds what a build ships, from its poms and from the dependencies that Maven listed. */
final class ShippedArtifacts {
  /** Its test jar is the conformance suite for vendors. Other test jars hold our own fixtures. */
  private static final String STORAGE_SPI = "dev.lakeplan:fileio-spi";

  private static final Pattern DEPENDENCY =
      Pattern.compile(
          "\\s+(?<id>[^:]+:[^:]+):[^:]+(?<classifier>:[^:]+)??:[^:]+:(?<scope>compile|provided)"
              + ":(?<jar>/.+\\.jar)(?<remarks>.*)");

  private ShippedArtifacts() {}

  static List<Artifact> of(Build build) throws Exception {
    return inModule(build.root());
  }

  private static List<Artifact> inModule(Path folder) throws Exception {
    XPath xpath = XPathFactory.newInstance().newXPath();
    Node pom =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(folder.resolve("pom.xml").toFile())
            .getDocumentElement();
    List<Artifact> artifacts = new ArrayList<>();
    // Modules inherit this property.
    if (xpath.evaluate("properties/maven.install.skip", pom).equals("true")) {
      return artifacts;
    }
    for (Node module : xpath.evaluateExpression("modules/module", pom, XPathNodes.class)) {
      artifacts.addAll(inModule(folder.resolve(module.getTextContent())));
    }
    if (xpath.evaluate("packaging", pom).equals("pom")) {
      return artifacts;
    }
    String id = xpath.evaluate("artifactId", pom);
    String coordinates =
        xpath.evaluate("groupId | parent[not(../groupId)]/groupId", pom) + ":" + id;
    String name = id + "-" + xpath.evaluate("version | parent[not(../version)]/version", pom);
    Path target = folder.resolve("target");
    List<Dependency> dependencies = dependencies(target.resolve("dependencies.txt"));
    artifacts.add(
        new Artifact(coordinates, find(target, name + ".jar").orElseThrow(), dependencies));
    if (coordinates.equals(STORAGE_SPI)) {
      find(target, name + "-tests.jar")
          .ifPresent(jar -> artifacts.add(new Artifact(coordinates + ":tests", jar, dependencies)));
    }
    return artifacts;
  }

  /** Some modules put their jar in a subfolder, and an earlier build may have left another. */
  private static Optional<Path> find(Path target, String name) throws IOException {
    try (Stream<Path> jars = Files.find(target, 2, (file, attributes) -> file.endsWith(name))) {
      return jars.max(comparingLong(jar -> jar.toFile().lastModified()));
    }
  }

  private static List<Dependency> dependencies(Path list) throws IOException {
    assertThat(list)
        .withFailMessage(
            "%s is missing. Each shipped module must be packaged before this one, with -Pslow",
            list)
        .exists();
    return Files.readAllLines(list).stream()
        .map(DEPENDENCY::matcher)
        .filter(Matcher::matches)
        .map(
            line ->
                new Dependency(
                    line.group("id") + Optional.ofNullable(line.group("classifier")).orElse(""),
                    Path.of(line.group("jar")),
                    line.group("scope").equals("compile")
                        && !line.group("remarks").contains("(optional)")))
        .toList();
  }
}
