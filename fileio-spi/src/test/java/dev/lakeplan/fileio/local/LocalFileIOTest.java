package dev.lakeplan.fileio.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.RoutingFileIO;
import dev.lakeplan.fileio.WriteMode;
import dev.lakeplan.fileio.conformance.FileIOConformance;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalFileIOTest extends FileIOConformance {
  private final FileIO io = RoutingFileIO.load(Map.of());
  @TempDir private Path folder;

  @Override
  protected FileIO io() {
    return io;
  }

  @Override
  protected Location root() {
    return Location.of(folder);
  }

  @Test
  void noTemporaryFileOutlivesAWrite() throws IOException {
    Location file = root().resolve("f");
    io.createIfAbsent(file, content(1));
    io.createIfAbsent(file, content(2));
    io.replace(file, content(3));
    io.write(file, WriteMode.REPLACE).close();
    assertThat(folder.toFile().list()).containsExactly("f");
  }

  @Test
  void aSchemeWithoutABackendIsNamed() {
    assertThatThrownBy(() -> io.read(Location.of("gs://bucket/x")))
        .hasMessageContainingAll("'gs'", "loaded: file", "gs://bucket/x");
  }
}
