package dev.lakeplan.cleanup.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lakeplan.batch.Progress;
import dev.lakeplan.batch.Workers;
import dev.lakeplan.batch.Workspace;
import dev.lakeplan.batch.internal.Cores;
import dev.lakeplan.iceberg.internal.manifest.BytesVector;
import dev.lakeplan.iceberg.internal.manifest.EntryField;
import dev.lakeplan.iceberg.internal.manifest.ListedManifest;
import dev.lakeplan.iceberg.internal.manifest.LongVector;
import dev.lakeplan.iceberg.internal.manifest.ManifestColumns;
import dev.lakeplan.iceberg.internal.manifest.ManifestDecoder;
import dev.lakeplan.iceberg.internal.manifest.ManifestLists;
import dev.lakeplan.iceberg.internal.manifest.MetadataBytes;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;

/**
 * Finds every file that some snapshots reach, by reading their manifests. It never goes by what a
 * snapshot says that it removed. Each list and each manifest is read once, over any number of
 * calls.
 */
final class References {
  /** Takes a file's location and size, on any thread and perhaps more than once. */
  interface Sink {
    void accept(String location, long bytes);
  }

  private static final int MAX_THREADS = 16;
  private static final int LEAST_HEAP_PER_THREAD = 8 << 20;
  private static final int HEAP_PER_STORED_BYTE = 12;

  private final Workspace workspace;
  private final Progress progress;
  private final Set<Long> snapshots = ConcurrentHashMap.newKeySet();
  private final Set<String> manifests = ConcurrentHashMap.newKeySet();
  private final Map<String, ListedManifest> unread = new ConcurrentHashMap<>();

  References(Workspace workspace, Progress progress) {
    this.workspace = workspace;
    this.progress = progress;
  }

  /** Reports the manifest lists, manifests and statistics files of the chosen snapshots. */
  void readLists(Version version, Predicate<Long> chosen, Sink sink) {
    TableMetadata table = version.metadata();
    table.statisticsFiles().stream()
        .filter(file -> chosen.test(file.snapshotId()))
        .forEach(file -> sink.accept(file.path(), file.fileSizeInBytes()));
    table.partitionStatisticsFiles().stream()
        .filter(file -> chosen.test(file.snapshotId()))
        .forEach(file -> sink.accept(file.path(), file.fileSizeInBytes()));
    List<Snapshot> wanted =
        table.snapshots().stream()
            .filter(each -> chosen.test(each.snapshotId()) && snapshots.add(each.snapshotId()))
            .toList();
    forEach(
        "Reading manifest lists",
        wanted,
        0,
        () ->
            snapshot -> {
              for (ListedManifest manifest : listOf(snapshot, version.table().io(), sink)) {
                if (manifests.add(manifest.path())) {
                  unread.put(manifest.path(), manifest.withoutPartitions());
                  sink.accept(manifest.path(), manifest.length());
                }
              }
            });
  }

  private static List<ListedManifest> listOf(Snapshot snapshot, FileIO io, Sink sink) {
    String list = snapshot.manifestListLocation();
    return list == null
        ? ManifestLists.read(snapshot, io)
        : MetadataBytes.decode(
            io,
            list,
            bytes -> {
              sink.accept(list, bytes.length);
              return ManifestLists.decode(bytes, snapshot, io);
            });
  }

  /** Forgets the manifests that need no reading, and returns whether any is left. */
  boolean skipManifests(Predicate<String> skipped) {
    unread.keySet().removeIf(skipped);
    return !unread.isEmpty();
  }

  /** Reports the data files and delete files of the manifests that the lists have named. */
  void readManifests(Version version, Sink sink) {
    List<ListedManifest> wanted = List.copyOf(unread.values());
    long largest = wanted.stream().mapToLong(ListedManifest::length).max().orElse(0);
    forEach(
        "Reading manifests",
        wanted,
        largest,
        () -> {
          ManifestDecoder decoder = new ManifestDecoder();
          return manifest -> {
            ManifestColumns entries = decode(manifest, version, decoder);
            BytesVector paths = entries.bytes(EntryField.PATH);
            LongVector sizes = entries.numbers(EntryField.FILE_SIZE);
            for (int row : entries.liveRows()) {
              sink.accept(
                  new String(paths.data(), paths.start(row), paths.length(row), UTF_8),
                  sizes.get(row));
            }
            unread.remove(manifest.path());
          };
        });
  }

  private static ManifestColumns decode(
      ListedManifest manifest, Version version, ManifestDecoder decoder) {
    PartitionSpec spec =
        Objects.requireNonNullElse(
            version.metadata().spec(manifest.specId()), PartitionSpec.unpartitioned());
    return MetadataBytes.decode(
        version.table().io(),
        manifest.path(),
        bytes -> {
          ManifestColumns entries = decoder.decode(bytes, spec);
          manifest.checkWhole(entries, bytes.length);
          return entries;
        });
  }

  /** After a failure, the next call starts from the lists again, since snapshots may be gone. */
  private <T> void forEach(
      String stage, List<T> items, long largestBytes, Supplier<Consumer<T>> newWorker) {
    long affordable =
        workspace.memoryBytes() / (LEAST_HEAP_PER_THREAD + HEAP_PER_STORED_BYTE * largestBytes);
    AtomicInteger done = new AtomicInteger();
    try {
      Workers.forEach(
          items,
          (int) Math.max(1, Math.min(Cores.orAtMost(MAX_THREADS), affordable)),
          () ->
              newWorker
                  .get()
                  .andThen(item -> progress.report(stage, done.incrementAndGet(), items.size())));
    } catch (RuntimeException e) {
      snapshots.clear();
      manifests.removeAll(unread.keySet());
      unread.clear();
      throw e;
    }
  }
}
