package dev.lakeplan.fileio.hdfs;

import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.FileIOProvider;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Serves {@code hdfs:} locations. */
public final class HdfsFileIOProvider implements FileIOProvider {
  @Override
  public int spiVersion() {
    return SPI_VERSION;
  }

  @Override
  public Set<String> schemes() {
    return Set.of("hdfs");
  }

  @Override
  public Set<String> settings() {
    return HdfsSettings.NAMES;
  }

  /** Where HDFS has no setting it may well be unused, and a stale HADOOP_CONF_DIR is no mistake. */
  @Override
  public List<String> mistakesIn(Map<String, String> properties) {
    if (Collections.disjoint(properties.keySet(), HdfsSettings.NAMES)) {
      return List.of();
    }
    try {
      return PluginContext.call(() -> HdfsSettings.mistakesIn(properties, System.getenv()));
    } catch (IOException e) {
      return List.of(e.toString());
    }
  }

  @Override
  public FileIO create(Map<String, String> properties) throws IOException {
    return PluginContext.call(
        () -> {
          HdfsSettings settings = HdfsSettings.of(properties, System.getenv());
          return new HdfsFileIO(new Clusters(settings.hadoop, Login.of(settings)));
        });
  }
}
