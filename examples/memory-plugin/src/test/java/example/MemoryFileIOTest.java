package example;

import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.conformance.FileIOConformance;
import java.util.Map;

class MemoryFileIOTest extends FileIOConformance {
  private final FileIO io = new MemoryFileIOProvider().create(Map.of());

  @Override
  protected FileIO io() {
    return io;
  }

  @Override
  protected Location root() {
    return Location.of("mem://store/tests");
  }
}
