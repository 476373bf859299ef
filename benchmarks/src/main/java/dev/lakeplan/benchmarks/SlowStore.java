package dev.lakeplan.benchmarks;

import dev.lakeplan.fileio.FileIO;
import dev.lakeplan.fileio.Location;
import dev.lakeplan.fileio.RoutingFileIO;
import dev.lakeplan.fileio.s3.S3Store;
import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.iceberg.WarehouseConfig;
import java.io.Writer;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/** A warehouse on S3Proxy. Tables are built directly, and contenders reach them with a delay. */
final class SlowStore implements AutoCloseable {
  static final Duration DELAY = Duration.ofMillis(30);

  private final Path folder;
  private final S3Store store;
  private final DelayingProxy proxy;
  private final FileIO storage;
  private final Warehouse warehouse;

  SlowStore(Path benchFolder) throws Exception {
    folder = benchFolder.resolve("s3");
    store = S3Store.s3Proxy(Files.createDirectories(folder.resolve("objects")));
    proxy = new DelayingProxy(store.uri(), DELAY);
    storage = RoutingFileIO.load(S3Store.settings(store.uri()));
    Location location = S3Store.BUCKET.resolve("warehouse");
    String catalog = "jdbc:sqlite:" + folder.resolve("catalog.db");
    warehouse =
        new Warehouse(new WarehouseConfig(location, List.of(), Map.of("uri", catalog)), storage);
    Properties settings = new Properties();
    settings.putAll(S3Store.settings(proxy.uri()));
    settings.putAll(Map.of("warehouse", location.toString(), "catalog.uri", catalog));
    try (Writer out = Files.newBufferedWriter(configFile())) {
      settings.store(out, null);
    }
  }

  Warehouse warehouse() {
    return warehouse;
  }

  /** The settings with which Lakeplan opens this warehouse. */
  Path configFile() {
    return folder.resolve("lakeplan.properties");
  }

  /** Where the store keeps what lies at a location, for a writer that knows only local disk. */
  Path folderOf(Location location) {
    return folder.resolve("objects").resolve(location.authority() + location.path());
  }

  URI endpoint() {
    return proxy.uri();
  }

  long requests() {
    return proxy.requests();
  }

  @Override
  public void close() throws Exception {
    try (store;
        proxy;
        storage) {
      warehouse.close();
    }
  }
}
