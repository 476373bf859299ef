package dev.lakeplan.cleanup.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lakeplan.batch.Workspace;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManyFilesTest {
  private static final int FILES = 100_000;

  @Test
  void aSetThatManyThreadsFillForgetsNoName() {
    NameSet names = new NameSet();
    IntStream.range(0, FILES).parallel().forEach(i -> names.add("file-" + i));

    assertThat(IntStream.range(0, 2 * FILES).filter(i -> names.contains("file-" + i)))
        .hasSize(FILES)
        .allMatch(i -> i < FILES);
    assertThat(names.add("file-0")).isFalse();
  }

  @Test
  void aListThatOutgrowsTheHeapKeepsItsPathsAndSizes(@TempDir Path folder) {
    try (FileList files = new FileList(new Workspace(folder, 0))) {
      IntStream.range(0, FILES).parallel().forEach(i -> files.add("größe/" + i, i));

      assertThat(
              files.stream()
                  .filter(file -> file.path().equals("größe/" + file.bytes()))
                  .distinct()
                  .count())
          .isEqualTo(FILES);
    }
  }
}
