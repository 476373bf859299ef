package dev.lakeplan.querylog.internal;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;

/** The scans of one table that this process has seen in one hour. It is thread-safe. */
final class TableHour {

  private static final long SHORTEST_WAIT_MS = 1_000;
  private static final long LONGEST_WAIT_MS = 30_000;

  final LogFolder.Part part;

  private final String path;
  private final long startMs;
  private final Map<Shape, ShapeStats> shapes = new HashMap<>();
  private final Map<Integer, Long> lastLookups = new HashMap<>();
  private @Nullable Target unsaved;
  private long nextSaveMs;
  private volatile boolean folded;

  /** What reaches the table's folder, and the metadata that its last scan saw. */
  private record Target(FileIO io, @Nullable String metadataFile) {}

  TableHour(TableMetadata table, long now) {
    this.path = LogFolder.pathOf(table);
    this.startMs = now;
    this.part =
        new LogFolder.Part(now / LogFolder.HOUR_MS, UUID.randomUUID().toString().replace("-", ""));
  }

  /** Counts a scan. A new shape takes a place of the room that all tables share. */
  synchronized void add(ObservedScan scan, TableMetadata table, FileIO io, AtomicInteger room) {
    Shape shape =
        shapes.containsKey(scan.shape())
                || (shapes.size() < Workload.MAX_SHAPES && room.getAndDecrement() > 0)
            ? scan.shape()
            : Shape.OTHER;
    shapes.merge(shape, ShapeStats.of(shape, scan.sums(), scan.caller()), ShapeStats::plus);
    if (scan.sums().reported() == 0) {
      scan.sums().keys().keySet().forEach(column -> lastLookups.put(column, scan.sums().toMs()));
    }
    unsaved = new Target(io, table.metadataFileLocation());
  }

  synchronized Workload workload() {
    return new Workload(List.copyOf(shapes.values()), Map.copyOf(lastLookups));
  }

  synchronized int size() {
    return shapes.size();
  }

  synchronized boolean isUnsaved() {
    return unsaved != null;
  }

  /** A first scan shows at once, and a busy table costs two writes a minute. */
  synchronized boolean isDue(long now) {
    return now >= nextSaveMs;
  }

  /** Whether another process may be folding its hour, after which nothing can be added. */
  boolean isOver(long now) {
    return now > (part.hour() + 1) * LogFolder.HOUR_MS + LogFolder.GRACE_MS / 2;
  }

  /** Writes the counts, if they have changed. One thread at a time calls it. */
  void save(long now) {
    Target target;
    Workload counts;
    synchronized (this) {
      target = unsaved;
      counts = workload();
      unsaved = null;
      nextSaveMs = now + Math.max(SHORTEST_WAIT_MS, Math.min(LONGEST_WAIT_MS, (now - startMs) / 4));
    }
    if (target == null) {
      return;
    }
    LogFolder folder = new LogFolder(target.io(), path);
    try {
      if (!stillExists(target)) {
        return;
      }
      folder.write(part, counts);
    } catch (RuntimeException e) {
      synchronized (this) {
        unsaved = unsaved == null ? target : unsaved;
        nextSaveMs = now + LONGEST_WAIT_MS;
      }
      throw e;
    }
    if (!folded) {
      folded = true;
      folder.fold(now);
    }
  }

  /** A write would bring back the folder of a table that was dropped since its last scan. */
  private static boolean stillExists(Target target) {
    String metadata = target.metadataFile();
    return metadata == null || target.io().newInputFile(metadata).exists();
  }
}
