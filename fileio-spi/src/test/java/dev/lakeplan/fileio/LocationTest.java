package dev.lakeplan.fileio;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LocationTest {
  @ParameterizedTest
  @ValueSource(strings = {"/x/y", "file:/x/y", "file:///x/y", "FILE://localhost/x/y", "/x//y/"})
  void spellingsOfALocalPathAreOneLocation(String text) {
    assertThat(Location.of(text)).isEqualTo(Location.of("/x/y")).hasToString("file:///x/y");
  }

  @Test
  void nothingIsPercentDecoded() {
    Location location = Location.of("s3://bucket/a%20b/c d?e#f");
    assertThat(location.authority()).isEqualTo("bucket");
    assertThat(location.path()).isEqualTo("/a%20b/c d?e#f");
    assertThat(location.name()).isEqualTo("c d?e#f");
  }

  @Test
  void aRelativePathStartsAtTheWorkingDirectory() {
    assertThat(Location.of("a:b/c").path()).isEqualTo(Path.of("a:b/c").toAbsolutePath().toString());
  }

  @Test
  void containsGoesByWholeSegments() {
    Location root = Location.of("s3://bucket/warehouse/");
    assertThat(root.contains(root)).isTrue();
    assertThat(root.contains(root.resolve("db/t"))).isTrue();
    assertThat(root.contains(Location.of("s3://bucket/warehouse2/t"))).isFalse();
    assertThat(root.contains(Location.of("s3://other/warehouse/t"))).isFalse();
    assertThat(Location.of("s3://bucket").contains(root)).isTrue();
  }

  @Test
  void theRootIsItsOwnParent() {
    Location root = Location.of("hdfs://nn:8020/a").parent();
    assertThat(root).hasToString("hdfs://nn:8020/").isEqualTo(root.parent());
    assertThat(root.resolve("b")).hasToString("hdfs://nn:8020/b");
  }

  @Test
  void aLocalPathWithTwoSlashesIsExplained() {
    assertThatThrownBy(() -> Location.of("file://tmp/x"))
        .hasMessageContainingAll("'tmp'", "file:///path");
  }
}
