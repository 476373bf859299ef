package dev.lakeplan.manifestsort;

import dev.lakeplan.manifestsort.spi.Entries;
import dev.lakeplan.manifestsort.spi.Manifest;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;

/**
 * Counts the small files that are worth packing. A partition's only file is not, however small it
 * is. Any thread may add.
 */
final class SmallFiles {
  private record Sum(long files, long bytes) {
    Sum plus(Sum other) {
      return new Sum(files + other.files, bytes + other.bytes);
    }
  }

  private final long targetBytes;

  /** By a hash of the partition, since a table may have a million. */
  private final Map<Long, Sum> byPartition = new ConcurrentHashMap<>();

  SmallFiles(long targetBytes) {
    this.targetBytes = targetBytes;
  }

  void add(Manifest manifest, Entries entries) {
    List<IntFunction<byte[]>> fields =
        manifest.group().fields().stream().map(entries::keys).toList();
    for (int entry = 0; entry < entries.size(); entry++) {
      if (entries.isLive(entry) && entries.fileBytes(entry) < PassOptions.leastOf(targetBytes)) {
        long partition = manifest.group().name().hashCode();
        for (IntFunction<byte[]> field : fields) {
          for (byte each : field.apply(entry)) {
            partition = (partition ^ each) * 0x9E3779B97F4A7C15L + 1;
          }
        }
        byPartition.merge(partition, new Sum(1, entries.fileBytes(entry)), Sum::plus);
      }
    }
  }

  long count() {
    return byPartition.values().stream()
        .filter(sum -> sum.files() > Math.max(1, Math.ceil((double) sum.bytes() / targetBytes)))
        .mapToLong(Sum::files)
        .sum();
  }
}
