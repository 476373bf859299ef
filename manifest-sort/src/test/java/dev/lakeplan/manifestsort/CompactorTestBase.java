package dev.lakeplan.manifestsort;

import dev.lakeplan.iceberg.Warehouse;
import dev.lakeplan.manifestsort.iceberg.IcebergManifests;
import java.nio.file.Path;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

abstract class CompactorTestBase {
  static final PassRequest ORDINARY = PassRequest.ordinary();
  static final PassRequest BUCKET_FIRST = ORDINARY.withOrder("bucket-first");
  static final long TARGET = 12_000;

  final ManifestCompactor compactor = new ManifestCompactor();
  final Random random = new Random(5);
  Warehouse warehouse;

  @BeforeEach
  final void open(@TempDir Path folder) {
    warehouse = Warehouse.open(folder);
  }

  @AfterEach
  final void close() {
    warehouse.close();
  }

  /** A table with a commit a day. With 200 files, its manifests are not small. */
  final Events daily(int version, int days, int files) {
    Events events = Events.create(warehouse, version, TARGET);
    IntStream.range(0, days).forEach(day -> events.append(random, files, day, 1));
    return events;
  }

  final PassReport run(Events events, PassRequest request) {
    return compactor.run(IcebergManifests.of(events.table()), request);
  }
}
