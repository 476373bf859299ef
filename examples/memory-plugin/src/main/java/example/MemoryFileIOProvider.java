package example;

import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.FileIOProvider;
import java.util.Map;
import java.util.Set;

/** Serves {@code mem:} locations. */
public final class MemoryFileIOProvider implements FileIOProvider {
  @Override
  public int spiVersion() {
    return SPI_VERSION;
  }

  @Override
  public Set<String> schemes() {
    return Set.of("mem");
  }

  @Override
  public FileIO create(Map<String, String> properties) {
    return new MemoryFileIO();
  }
}
